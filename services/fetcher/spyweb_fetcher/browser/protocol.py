"""One CDP connection with flat sessions. Playwright has its own, which scripts cannot share."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

import orjson

from spyweb_core.browsers import BrowserError
from spyweb_core.errors import UnavailableError

Json = dict[str, Any]
# Takes the session, the event's name and its parameters.
Listener = Callable[[str, str, Json], None]

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
GONE = "the browser is closed or lost"


class Connection:
    def __init__(self, write: Callable[[bytes], Awaitable[None]], listener: Listener) -> None:
        self.ended = asyncio.Event()
        self._write = write
        self._listener = listener
        self._numbers = count(1)
        self._awaited: dict[int, tuple[str, asyncio.Future[Json]]] = {}

    async def send(self, method: str, params: Json | None = None, session: str = "") -> Json:
        if self.ended.is_set():
            raise UnavailableError(GONE)
        number, reply = next(self._numbers), asyncio.get_running_loop().create_future()
        message = {"id": number, "method": method, "params": params or {}}
        self._awaited[number] = session, reply
        try:
            with contextlib.suppress(OSError):  # The reader finds that out too.
                await self._write(
                    orjson.dumps(message | ({"sessionId": session} if session else {}))
                )
            answer = await reply
        finally:
            del self._awaited[number]
        if error := answer.get("error"):
            detail = f" ({error['data']})" if error.get("data") else ""
            raise BrowserError(f"{method}: {error.get('message')}{detail}")
        if "result" not in answer:
            raise UnavailableError(GONE)
        return dict(answer["result"])

    def receive(self, data: bytes | str) -> None:
        message = _parsed(data)
        if "method" in message:
            session, params = message.get("sessionId", ""), message.get("params", {})
            self._listener(session, message["method"], params)
        elif (awaited := self._awaited.get(message.get("id", 0))) and not awaited[1].done():
            awaited[1].set_result(message)

    def fail_session(self, session: str, why: str) -> None:
        for each, reply in self._awaited.values():
            if each == session and not reply.done():
                reply.set_result({"error": {"message": why}})

    def end(self) -> None:
        self.ended.set()
        for _, reply in self._awaited.values():
            if not reply.done():
                reply.set_result({})


def _parsed(data: bytes | str) -> Json:
    try:
        message: Json = orjson.loads(data)
    except orjson.JSONDecodeError:
        # A JavaScript string may hold half of a surrogate pair, which strict parsers refuse.
        message = orjson.loads(
            json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace")
        )
    return message
