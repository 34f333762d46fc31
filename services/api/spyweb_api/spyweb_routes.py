"""SpyWeb's two endpoints, which answer as it does: to any method, and whatever the parameters."""

import time

import msgspec
from fastapi import APIRouter, Response

from spyweb_api.replies import documented, json_reply
from spyweb_core.messages import JobEntry, Record
from spyweb_core.protocols import Store

DEFAULT_LIMIT = 30
MAX_LIMIT = 1000
OTHER_METHODS = ["HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


class ListedJob(msgspec.Struct, omit_defaults=True):
    id: str
    name: str
    enabled: bool
    broken: bool = False
    error: str | None = None


class DatedRecord(Record, kw_only=True):
    date_time: str


class DatedPage(msgspec.Struct):
    records: list[DatedRecord]
    limit: int
    has_more: bool
    next_after: int | None


def spyweb_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["spyweb"])

    @router.get("/jobs", **documented(list[ListedJob]))
    @router.api_route("/jobs", methods=OTHER_METHODS, include_in_schema=False)
    async def list_jobs() -> Response:
        """Every job, in load order."""
        return json_reply([_listed(entry) for entry in await store.jobs()])

    @router.get("/records", **documented(DatedPage, dict[str, list[Record]]))
    @router.api_route("/records", methods=OTHER_METHODS, include_in_schema=False)
    async def latest_records(
        job_id: str | None = None, limit: str = "", after: str = ""
    ) -> Response:
        """One job's records, newest first; without `job_id`, the newest of every job."""
        asked = _natural(limit)
        size = DEFAULT_LIMIT if asked is None else min(asked, MAX_LIMIT)
        if job_id is None:
            return json_reply(await store.latest_records(size))
        found = await store.records(job_id, size + 1, _natural(after))
        return json_reply(_page(found[:size], size, has_more=len(found) > size))

    return router


def _listed(entry: JobEntry) -> ListedJob:
    enabled = bool(entry.job and entry.job.enabled)
    return ListedJob(entry.id, entry.name, enabled, bool(entry.error), entry.error)


def _natural(text: str) -> int | None:
    """Anything too large for SQLite is as good as its largest integer."""
    if not (text.isascii() and text.isdigit()):
        return None
    return min(int(text.lstrip("0")[:20] or 0), 2**63 - 1)


def _page(records: list[Record], limit: int, *, has_more: bool) -> DatedPage:
    next_after = records[-1].timestamp if has_more and records else None
    return DatedPage([_dated(record) for record in records], limit, has_more, next_after)


def _dated(record: Record) -> DatedRecord:
    date_time = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.timestamp // 10**9))
    return DatedRecord(**msgspec.structs.asdict(record), date_time=date_time)
