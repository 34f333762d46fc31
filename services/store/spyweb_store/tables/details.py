"""What the items' own pages gave, so that each is fetched once."""

import msgspec

from spyweb_core.messages import Details
from spyweb_store.sql import Sql, as_json

# Past this, the oldest are dropped; an item that is still listed then has its page fetched again.
MAX_KEPT = 200_000


def find(sql: Sql, job_id: str, keys: list[str]) -> dict[str, Details]:
    found = sql.value(
        """SELECT json_group_object(key, json(details)) FROM _spyweb_details
           WHERE job_id = ? AND key IN (SELECT value FROM json_each(?))""",
        job_id,
        as_json(keys),
    )
    return msgspec.json.decode(found, type=dict[str, Details])


def keep(sql: Sql, job_id: str, details: dict[str, Details]) -> None:
    sql.run(
        "REPLACE INTO _spyweb_details SELECT ?, key, value FROM json_each(?)",
        job_id,
        as_json(details),
    )


def prune(sql: Sql, job_id: str) -> None:
    count = sql.value("SELECT count(*) FROM _spyweb_details WHERE job_id = ?", job_id)
    if count > MAX_KEPT:
        sql.run(
            """DELETE FROM _spyweb_details WHERE rowid IN (
                   SELECT rowid FROM _spyweb_details WHERE job_id = ? ORDER BY rowid LIMIT ?)""",
            job_id,
            count - MAX_KEPT,
        )
