"""A job's feed, and the token that opens it. The guard checks the token."""

import secrets
from urllib.parse import quote

from fastapi import APIRouter, Response
from msgspec import Struct

from spyweb_api.atom import atom_feed
from spyweb_api.replies import PRIVATE, documented, documented_file, json_reply
from spyweb_core.archive import Archive, Filter, Paging
from spyweb_core.operations import new_op

ENTRIES = 100
_ATOM = "application/atom+xml"
_HEADERS = PRIVATE | {"Content-Security-Policy": "sandbox", "Referrer-Policy": "no-referrer"}


class FeedToken(Struct):
    token: str | None
    path: str | None


def feed_routes(archive: Archive) -> APIRouter:
    router = APIRouter(prefix="/api/jobs/{job_id}", tags=["feeds"])

    @router.get("/feed", **documented_file(_ATOM))
    @router.head("/feed", include_in_schema=False)
    async def get_feed(job_id: str, token: str = "") -> Response:
        """The newest records, as Atom. The job's `token` stands in for the key."""
        page = await archive.find(job_id, Filter(), Paging(ENTRIES))
        return Response(atom_feed(job_id, page), 200, _HEADERS, f"{_ATOM}; charset=utf-8")

    @router.get("/feed-token", **documented(FeedToken))
    async def get_feed_token(job_id: str) -> Response:
        return _token_reply(job_id, await archive.feed_token(job_id))

    @router.post("/feed-token", **documented(FeedToken))
    async def create_feed_token(job_id: str) -> Response:
        """The one before stops working."""
        token = secrets.token_urlsafe(24)
        await archive.set_feed_token(new_op(), job_id, token)
        return _token_reply(job_id, token)

    @router.delete("/feed-token", **documented(FeedToken))
    async def revoke_feed_token(job_id: str) -> Response:
        await archive.set_feed_token(new_op(), job_id, None)
        return _token_reply(job_id, None)

    return router


def _token_reply(job_id: str, token: str | None) -> Response:
    return json_reply(FeedToken(token, token and f"/api/jobs/{quote(job_id)}/feed?token={token}"))
