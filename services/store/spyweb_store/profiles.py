"""The Profiles Protocol."""

from spyweb_core.browsers import PROFILE_LEASE_SECONDS, Profile
from spyweb_core.clock import Clock
from spyweb_store.database import Database
from spyweb_store.sql import Sql


class SqlProfiles:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._write = database.writer.write
        self._clock = clock

    async def borrow(self, op: str, job_id: str, holder: str) -> Profile | None:
        if not await self._write(op, _lend, job_id, holder, self._clock.now()):
            return None
        return await self._database.read(_contents, job_id)

    async def save(self, op: str, job_id: str, holder: str, profile: Profile) -> bool:
        return await self._write(op, _save, job_id, holder, profile, self._clock.now())

    async def give_back(self, op: str, job_id: str, holder: str) -> None:
        await self._write(op, _give_back, job_id, holder)

    async def in_use(self) -> dict[str, bool]:
        return await self._database.read(_in_use, self._clock.now())

    async def erase(self, op: str, job_id: str, remove: bool) -> bool:
        return await self._write(op, _erase, job_id, remove, self._clock.now())


def _in_use(sql: Sql, now: float) -> dict[str, bool]:
    rows = sql.rows("SELECT job_id, held_until > ? FROM _spyweb_profiles", now)
    return {job_id: bool(held) for job_id, held in rows}


def _lend(sql: Sql, job_id: str, holder: str, now: float) -> bool:
    if _in_use(sql, now).get(job_id):
        return False
    until = now + PROFILE_LEASE_SECONDS
    sql.run("INSERT OR REPLACE INTO _spyweb_profiles VALUES (?, ?, ?)", job_id, holder, until)
    return True


def _contents(sql: Sql, job_id: str) -> Profile:
    rows = sql.rows("SELECT part, content FROM _spyweb_profile_parts WHERE job_id = ?", job_id)
    return Profile(**{row[0]: row[1] for row in rows})


def _save(sql: Sql, job_id: str, holder: str, profile: Profile, now: float) -> bool:
    if not sql.run(
        "UPDATE _spyweb_profiles SET held_until = ? WHERE job_id = ? AND holder = ?",
        *(now + PROFILE_LEASE_SECONDS, job_id, holder),
    ):
        return False
    for part in profile.__struct_fields__:
        if (content := getattr(profile, part)) is not None:
            statement = "INSERT OR REPLACE INTO _spyweb_profile_parts VALUES (?, ?, ?)"
            sql.run(statement, job_id, part, content)
    return True


def _give_back(sql: Sql, job_id: str, holder: str) -> None:
    sql.run(
        "UPDATE _spyweb_profiles SET holder = '', held_until = 0 WHERE job_id = ? AND holder = ?",
        *(job_id, holder),
    )


def _erase(sql: Sql, job_id: str, remove: bool, now: float) -> bool:
    if _in_use(sql, now).get(job_id):
        return False
    sql.run("DELETE FROM _spyweb_profile_parts WHERE job_id = ?", job_id)
    # A holder that was only out of touch must not bring the login back.
    sql.run("UPDATE _spyweb_profiles SET holder = '' WHERE job_id = ?", job_id)
    if remove:
        sql.run("DELETE FROM _spyweb_profiles WHERE job_id = ?", job_id)
    return True
