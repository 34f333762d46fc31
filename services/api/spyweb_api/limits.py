"""Refuses a body that is too large or too deeply nested, before any route sees it."""

import re
from itertools import accumulate

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spyweb_api.endpoints import KEYED, PUBLIC
from spyweb_api.replies import error_reply
from spyweb_core.messages import MIB

MAX_BODY_BYTES = MIB
MAX_LUA_BODY_BYTES = 10 * MIB
MAX_DEPTH = 32
_ALL_BUT_BRACKETS = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)


class BodyLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A script is given the body as it came, and json_decode has a limit of its own.
        for_lua = scope["path"].startswith((KEYED, PUBLIC))
        limit = MAX_LUA_BODY_BYTES if for_lua else MAX_BODY_BYTES
        try:
            body = await _body_within(Request(scope, receive), limit)
        except ClientDisconnect:
            return
        handler = self._app
        if body is None:
            handler = error_reply(f"The body is larger than {limit // MIB} MiB", 413)
        elif not for_lua and _is_too_deep(body):
            handler = error_reply(f"The body is nested more than {MAX_DEPTH} deep", 422)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await handler(scope, receive_again, send)


async def _body_within(request: Request, limit: int) -> bytes | None:
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def _is_too_deep(body: bytes) -> bool:
    steps = (1 if bracket in b"[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub(b"", body))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))
