"""Records that `spyweb import` brings. Their job's next round adopts them; see `layouts`."""

import msgspec
from msgspec.structs import replace

from spyweb_core.messages import Record
from spyweb_core.operations import new_op
from spyweb_store.sql import Sql, as_json
from spyweb_store.tables import seen

# A job's batches that wait for adoption are rows of _spyweb_meta, each a list of timestamps.
_WAITING = "key > 'imported\n' || ?1 || '\n' AND key < 'imported\n' || ?1 || '\n~'"


def note_jobs(sql: Sql, job_ids: list[str]) -> None:
    """SpyWeb's jobs shared their hashes, so even one with no records may know items."""
    for job_id in job_ids:
        if sql.run(
            """INSERT INTO _spyweb_jobs (job_id, adopted) VALUES (?, 1)
               ON CONFLICT (job_id) DO UPDATE SET adopted = 1 WHERE NOT adopted""",
            job_id,
        ):
            _await_adoption(sql, job_id, [])


def add(sql: Sql, job_id: str, batch: list[Record]) -> int:
    """Each keeps its timestamp, which is its place in the order. Returns how many were new."""
    placed: dict[int, Record] = {}
    unplaced = batch
    while unplaced:
        holders = _hashes_at(sql, job_id, [record.timestamp for record in unplaced])
        displaced = []
        for record in unplaced:
            holder = holders.get(record.timestamp)
            if holder is None:
                holder = placed.setdefault(record.timestamp, record).hash
            if holder != record.hash:
                displaced.append(replace(record, timestamp=record.timestamp + 1))
        unplaced = displaced
    if placed:
        sql.run(
            """INSERT INTO records (job_id, rev_ts, json)
               SELECT ?, CAST(key AS INTEGER), value FROM json_each(?)""",
            job_id,
            as_json(placed),
        )
        seen.remember(sql, "", [record.hash for record in placed.values()])
        _await_adoption(sql, job_id, list(placed))
    return len(placed)


def _hashes_at(sql: Sql, job_id: str, timestamps: list[int]) -> dict[int, str]:
    rows = sql.rows(
        """SELECT rev_ts, CASE WHEN json_valid(json) THEN json_extract(json, '$.hash') END
           FROM records WHERE job_id = ? AND rev_ts IN (SELECT value FROM json_each(?))""",
        job_id,
        as_json(timestamps),
    )
    return {timestamp: digest or "" for timestamp, digest in rows}


def _await_adoption(sql: Sql, job_id: str, timestamps: list[int]) -> None:
    key = f"imported\n{job_id}\n{new_op()}"
    sql.run("INSERT INTO _spyweb_meta VALUES (?, ?)", key, as_json(timestamps))


def take_waiting(sql: Sql, job_id: str) -> set[int] | None:
    """The timestamps of the records to adopt, or None if no import has come since the last call."""
    batches = sql.rows(f"SELECT value FROM _spyweb_meta WHERE {_WAITING}", job_id)
    if not batches:
        return None
    sql.run(f"DELETE FROM _spyweb_meta WHERE {_WAITING}", job_id)
    return {each for (batch,) in batches for each in msgspec.json.decode(batch, type=list[int])}
