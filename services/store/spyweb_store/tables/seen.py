"""Which hashes each job knows."""

import msgspec

from spyweb_core.messages import Candidate
from spyweb_store.sql import Sql, as_json


def known_among(sql: Sql, job_id: str, hashes: list[str]) -> set[str]:
    found = sql.value(
        """SELECT json_group_array(hash) FROM json_each(?) AS given
           CROSS JOIN _spyweb_seen ON hash = given.value AND job_id = ?""",
        as_json(hashes),
        job_id,
    )
    return msgspec.json.decode(found, type=set[str])


def known_of(sql: Sql, job_id: str, candidates: list[Candidate]) -> set[str]:
    """By their hashes, or else by those that they had before an edit of the job."""
    known = known_among(sql, job_id, [candidate.hash for candidate in candidates])
    if vouching := vouching_aliases(sql, job_id, candidates):
        renamed = {each.hash for each in candidates if not vouching.isdisjoint(each.aliases)}
        remember(sql, job_id, list(renamed - known))
        known |= renamed
    return known


def remember(sql: Sql, job_id: str, hashes: list[str], *, public: bool = True) -> None:
    """Public hashes also go in SpyWeb's own table, where users' SQL looks for them."""
    listed = as_json(hashes)
    sql.run(
        "INSERT OR IGNORE INTO _spyweb_seen (hash, job_id) SELECT value, ? FROM json_each(?)",
        job_id,
        listed,
    )
    if public:
        sql.run("INSERT OR IGNORE INTO seen (hash) SELECT value FROM json_each(?)", listed)


def mark(life_id: int, digest: str) -> str:
    """As one text, since taking JSON apart costs SQLite more than cutting text."""
    return f"{life_id:020}{digest}"


def set_marks(sql: Sql, job_id: str, marks: dict[str, str]) -> None:
    sql.run(
        """REPLACE INTO _spyweb_seen
           SELECT key, ?, substr(value, 21), CAST(substr(value, 1, 20) AS INTEGER)
           FROM json_each(?)""",
        job_id,
        as_json(marks),
    )


def vouching_aliases(sql: Sql, job_id: str, candidates: list[Candidate]) -> set[tuple[int, str]]:
    """The aliases which show that their item was known under a former layout.

    An alias counts only in the round in which it first turns up. By then its item has a hash
    under the current layout, and a later change in an added field has to be news.
    """
    aliases = [alias for candidate in candidates for alias in candidate.aliases]
    if not aliases:
        return set()
    listed = as_json(aliases)
    state = sql.rows("SELECT rounds, adopted FROM _spyweb_jobs WHERE job_id = ?", job_id)
    round_number, adopted = state[0]
    sql.run(
        """INSERT OR IGNORE INTO _spyweb_claims
           SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), ? FROM json_each(?)""",
        round_number,
        listed,
    )
    found = sql.value(
        """SELECT json_group_array(json_array(layout_id, claim.hash))
           FROM json_each(?) AS given
           CROSS JOIN _spyweb_claims AS claim
             ON layout_id = json_extract(value, '$[0]') AND claim.hash = json_extract(value, '$[1]')
           CROSS JOIN _spyweb_seen AS known ON known.hash = claim.hash
           WHERE claim.round = ? AND known.job_id IN (?, ?)""",
        listed,
        round_number,
        job_id,
        "" if adopted else job_id,
    )
    return msgspec.json.decode(found, type=set[tuple[int, str]])
