"""The search index, which follows `records` at a distance so that commits pay nothing for it.

It may name records that have since changed or gone, so a search checks each one that it names.
It misses only those beyond its mark, which a search reads for itself.
"""

import asyncio
import logging
import time

from xxhash import xxh32_hexdigest

from spyweb_core.archive import StoredRecord
from spyweb_core.errors import StorageError
from spyweb_core.operations import new_op
from spyweb_store.archive.rows import parsed, searchable_text
from spyweb_store.archive.words import findable_in, folded
from spyweb_store.database import Database
from spyweb_store.sql import Sql, as_json

log = logging.getLogger(__name__)

START = -(2**63)
_STEP_RECORDS = 1000
_STEP_BYTES = 512 * 1024
_IDLE_SECONDS = 2.0
_RETRY_SECONDS = 60.0
# How long it rests for each second of work, while records arrive and while none do.
_REST_UNDER_LOAD = 30.0
_REST_WHEN_QUIET = 0.25
_SWEEP_EVERY = 50_000


def token(job_id: str, kind: str = "w", text: str = "") -> str:
    """The kinds are `w` for a word and `x` for an exact value."""
    return xxh32_hexdigest(job_id.encode()) + kind + text


def exact_token(job_id: str, value: str) -> str:
    return token(job_id, "x", xxh32_hexdigest(value.encode()))


def tokens_under(sql: Sql, prefix: str, limit: int) -> list[str]:
    """The first that begin so, by one seek each."""
    found = sql.rows(
        """WITH RECURSIVE seen (token) AS (
               SELECT (SELECT term FROM _spyweb_search_tokens WHERE term >= ?1 LIMIT 1)
               UNION ALL
               SELECT (SELECT term FROM _spyweb_search_tokens WHERE term >= token || '!' LIMIT 1)
               FROM seen WHERE substr(token, 1, length(?1)) = ?1 LIMIT ?2)
           SELECT token FROM seen WHERE substr(token, 1, length(?1)) = ?1""",
        prefix,
        limit,
    )
    return [each for (each,) in found]


def mark(sql: Sql) -> int:
    """The rowid up to which records are indexed. VACUUM may renumber them, and then none is."""
    position: int | None = sql.value(
        """SELECT position FROM _spyweb_search_mark AS mark JOIN records USING (job_id, rev_ts)
           WHERE records.rowid = position"""
    )
    return START if position is None else position


def end(sql: Sql) -> int:
    position: int | None = sql.value("SELECT max(rowid) FROM records")
    return START if position is None else position


def step(sql: Sql) -> None:
    """Index the next few records."""
    position, indexed = mark(sql), sql.value("SELECT indexed FROM _spyweb_search_mark")
    if position == START and indexed:
        clear(sql)
    entries, size = [], 0
    with sql.connection.exec_driver_sql(
        f"""SELECT rowid, CAST(job_id AS BLOB), rev_ts, CAST(json AS BLOB) FROM records
            WHERE rowid > ? ORDER BY rowid LIMIT {_STEP_RECORDS}""",
        (position,),
    ) as rows:
        for position, job_id, rev_ts, text in rows:  # noqa: B007 - the last one is the new mark
            if record := parsed(rev_ts, text):
                entries.append((rev_ts, _tokens(job_id.decode(errors="replace"), record)))
            if (size := size + len(text)) > _STEP_BYTES:
                break
    # FTS5 writes out a segment whenever an id is not above the one before.
    sql.run(
        """INSERT INTO _spyweb_search (rowid, words)
           SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)""",
        as_json(sorted(entries)),
    )
    sql.run(
        """UPDATE _spyweb_search_mark SET indexed = indexed + ?, (position, job_id, rev_ts) = (
               SELECT rowid, job_id, rev_ts FROM records WHERE rowid = ?)""",
        len(entries),
        position,
    )


def _tokens(job_id: str, record: StoredRecord) -> str:
    words = findable_in(folded(searchable_text(record)))
    exact = f"{exact_token(job_id, record.event)} {exact_token(job_id, record.hash)}"
    return f" {token(job_id)}".join((exact, *words))


def clear(sql: Sql) -> None:
    sql.run("INSERT INTO _spyweb_search (_spyweb_search) VALUES ('delete-all')")
    sql.run("UPDATE _spyweb_search_mark SET position = NULL, indexed = 0")


def _progress(sql: Sql) -> tuple[int, int, int]:
    return mark(sql), end(sql), sql.value("SELECT indexed FROM _spyweb_search_mark")


def _count_records(sql: Sql) -> int:
    return int(sql.value("SELECT count(*) FROM records"))


async def keep_up(database: Database) -> None:
    """Runs until it is cancelled."""
    while True:
        try:
            await _follow(database)
        except StorageError as error:
            log.debug("The search index has to wait: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)


async def _follow(database: Database) -> None:
    swept_at, has_worked = 0, False
    while True:
        position, last, indexed = await database.read(_progress)
        if abs(indexed - swept_at) > _SWEEP_EVERY:
            swept_at = indexed
            # Nothing can be taken out of the index, so it is made anew once most of it is dead.
            if indexed > 2 * await database.read(_count_records) + _SWEEP_EVERY:
                await database.writer.write(new_op(), clear)
        if position >= last:
            if has_worked:
                has_worked = False
                await database.writer.write(new_op(), _release_cache)
            await asyncio.sleep(_IDLE_SECONDS)
            continue
        has_worked, started = True, time.perf_counter()
        await database.writer.write(new_op(), step)
        worked = time.perf_counter() - started
        await asyncio.sleep(worked * _REST_WHEN_QUIET)
        if await database.read(end) != last:
            await asyncio.sleep(min(worked * _REST_UNDER_LOAD, _IDLE_SECONDS))


def _release_cache(sql: Sql) -> None:
    """Having caught up, the store is likely to be idle."""
    sql.run("PRAGMA shrink_memory")
