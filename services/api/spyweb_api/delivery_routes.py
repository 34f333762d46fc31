"""Why there was no alert: what each cycle did, and what became of each alert."""

from fastapi import APIRouter, Response
from msgspec import Struct

from spyweb_api.parameters import Cursor, Limit
from spyweb_api.replies import Done, documented, json_reply
from spyweb_core.archive import AlertPage, Archive, LoggedAlert, Trace
from spyweb_core.operations import new_op


class Queued(Struct):
    key: str


def delivery_routes(archive: Archive) -> APIRouter:
    router = APIRouter(prefix="/api/jobs/{job_id}", tags=["deliveries"])

    @router.get("/activity", **documented(Trace))
    async def get_activity(job_id: str) -> Response:
        """The latest cycles, each with its funnel."""
        return json_reply(await archive.trace(job_id))

    @router.get("/deliveries", **documented(AlertPage))
    async def list_deliveries(job_id: str, cursor: Cursor = "", limit: Limit = 50) -> Response:
        """Alerts that wait and those lately sent, newest first."""
        return json_reply(await archive.alerts(job_id, cursor, limit))

    @router.get("/deliveries/{key}", **documented(LoggedAlert))
    async def get_delivery(job_id: str, key: str) -> Response:
        return json_reply(await archive.alert(job_id, key))

    @router.post("/deliveries/{key}/resend", **documented(Queued, status=202))
    async def resend_delivery(job_id: str, key: str) -> Response:
        return json_reply(Queued(await archive.send_again(new_op(), job_id, key)), 202)

    @router.delete("/deliveries/{key}", **documented(Done))
    async def discard_delivery(job_id: str, key: str) -> Response:
        """Give up on an undelivered alert, so that those behind it can go."""
        await archive.discard(new_op(), job_id, key)
        return json_reply(Done())

    return router
