"""Stands before every route: the Host, the Origin and the key."""

import hmac
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from spyweb_api.endpoints import PUBLIC
from spyweb_api.replies import error_reply
from spyweb_core.archive import Archive
from spyweb_core.errors import SpywebError
from spyweb_core.settings import Settings

KEY_HEADER = "X-SpyWeb-Key"
PROBES = ("/livez", "/readyz")
_FEED = re.compile(r"/api/jobs/([^/]+)/feed")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


class Guard:
    def __init__(self, app: ASGIApp, archive: Archive, settings: Settings, key: str) -> None:
        self._app = app
        self._archive = archive
        # A header cannot end in the space or line break that a key from a file often has.
        self._key = (key.strip() or key).encode(errors="surrogateescape")
        self._bound_wide = not is_loopback(settings.host)
        self._names = {_host_of(f"//{name}") for name in settings.allowed_hosts} - {""}
        self._own_name = settings.host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = await self._refusal(scope) or self._app
        await handler(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        path, method, headers = scope["path"], scope["method"], Headers(scope=scope)
        if path in PROBES:
            return None
        if not self._is_our_host(_host_of(f"//{headers.get('host', 'localhost')}")):
            return error_reply("Unknown Host; add its name to SPYWEB_ALLOWED_HOSTS", 403)
        if not path.startswith("/api"):
            return None
        feed = _FEED.fullmatch(path) if method in ("GET", "HEAD") else None
        if feed and (token := QueryParams(scope["query_string"]).get("token")):
            return await self._feed_refusal(feed[1], token)
        public = path.startswith(PUBLIC)
        if not public and not self._has_key(headers):
            return _unauthorized()
        if self._is_cross_site(headers) and not (public and method in ("GET", "HEAD", "OPTIONS")):
            return error_reply("Requests from other sites are refused", 403)
        return None

    async def _feed_refusal(self, job_id: str, given: str) -> Response | None:
        try:
            token = await self._archive.feed_token(job_id) or ""
        except SpywebError:
            return error_reply("The store cannot check the token now", 503)
        return None if hmac.compare_digest(given.encode(), token.encode()) else _unauthorized()

    def _is_our_host(self, host: str) -> bool:
        """A foreign name could be an attacker's, pointed at us by DNS. An address cannot."""
        if is_loopback(host) or host in self._names or host == self._own_name:
            return True
        try:
            ip_address(host)
        except ValueError:
            return False
        return self._bound_wide

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = headers.get(KEY_HEADER, ""), bearer.strip() if scheme.lower() == "bearer" else ""
        return not self._key or any(
            hmac.compare_digest(each.encode("latin-1"), self._key) for each in given
        )

    def _is_cross_site(self, headers: Headers) -> bool:
        if (origin := headers.get("origin")) is not None:
            same = origin.partition("://")[2].lower() == headers.get("host", "").lower()
            return not same and _host_of(origin) not in self._names
        # Browsers send no Origin for an image or a link, but do say where it came from.
        return headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _unauthorized() -> Response:
    reply = error_reply("Unauthorized", 401)
    reply.headers["WWW-Authenticate"] = "Bearer"
    return reply


def _host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
