"""Hashes on their way into `seen`.

They fall all over its index, so a small commit would rewrite a page of the file for each. They are
appended here, in their commit, and sorted into place together: within a second, and before any
other kind of write or a script's SQL.
"""

from collections.abc import Iterable

import msgspec

from spyweb_store.sql import Sql, as_json
from spyweb_store.tables import seen

# By hash: the `seen.mark` of an item that has a life, or else an empty text.
Marks = dict[str, str]


class FreshHashes:
    def __init__(self) -> None:
        # None while it may differ from the table, as after a rollback.
        self._by_job: dict[str, Marks] | None = None
        # As last committed, unlike the above.
        self.may_be_waiting = True

    def among(self, sql: Sql, job_id: str, hashes: Iterable[str]) -> set[str]:
        return set(filter(self._loaded(sql).get(job_id, {}).__contains__, hashes))

    def add(self, sql: Sql, job_id: str, marks: Marks) -> None:
        self._loaded(sql).setdefault(job_id, {}).update(marks)
        sql.run("INSERT INTO _spyweb_fresh VALUES (?, ?)", job_id, as_json(marks))

    def settle(self, sql: Sql) -> None:
        if by_job := self._loaded(sql):
            for job_id, marks in by_job.items():
                hashes = sorted(marks)
                if any(marks.values()):
                    seen.set_marks(
                        sql, job_id, {each: marks[each] for each in hashes if marks[each]}
                    )
                seen.remember(sql, job_id, hashes)
            sql.run("DELETE FROM _spyweb_fresh")
            self._by_job = {}

    def committed(self) -> None:
        self.may_be_waiting = self._by_job != {}

    def rolled_back(self) -> None:
        self._by_job = None

    def _loaded(self, sql: Sql) -> dict[str, Marks]:
        if self._by_job is None:
            by_job: dict[str, Marks] = {}
            for job_id, marks in sql.rows("SELECT job_id, marks FROM _spyweb_fresh ORDER BY rowid"):
                by_job.setdefault(job_id, {}).update(msgspec.json.decode(marks))
            self._by_job = by_job
        return self._by_job
