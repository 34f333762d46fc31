"""A browser's recent events, kept so that one that comes before its wait is not missed."""

import asyncio
from itertools import count, takewhile

import orjson

from spyweb_core.browsers import BrowserError, BrowserEvent
from spyweb_core.errors import UnavailableError
from spyweb_core.messages import MIB
from spyweb_fetcher.browser.protocol import GONE, Json

_MAX_EVENTS = 10_000
_MAX_BYTES = 16 * MIB


class Events:
    def __init__(self) -> None:
        self.sessions = {""}
        self._kept: dict[int, tuple[str, str, bytes]] = {}
        self._bytes = 0
        self._numbers = count(1)
        self._changed = asyncio.Event()

    def add(self, session: str, name: str, params: Json) -> None:
        if name == "Target.attachedToTarget":
            self.sessions.add(params["sessionId"])
        elif name == "Target.detachedFromTarget":
            self.sessions.discard(params["sessionId"])
            self.drop(params["sessionId"], [""])
        encoded = orjson.dumps(params)
        self._kept[next(self._numbers)] = session, name, encoded
        self._bytes += len(encoded)
        while len(self._kept) > _MAX_EVENTS or (self._bytes > _MAX_BYTES and len(self._kept) > 1):
            self.take(next(iter(self._kept)))
        self._changed.set()

    async def next(self, session: str, name: str, after: int) -> BrowserEvent:
        while True:
            for number in reversed(self._later_than(after)):
                if self._kept[number][:2] == (session, name):
                    return BrowserEvent(number, self._kept[number][2])
                after = number
            if not self.sessions:
                raise UnavailableError(GONE)
            if session not in self.sessions:
                raise BrowserError("the page or session is closed")
            self._changed.clear()
            await self._changed.wait()

    def take(self, number: int) -> bool:
        if event := self._kept.pop(number, None):
            self._bytes -= len(event[2])
        return event is not None

    def drop(self, session: str, prefixes: list[str]) -> None:
        for number, (each, name, _) in list(self._kept.items()):
            if each == session and name.startswith(tuple(prefixes)):
                self.take(number)

    def end(self) -> None:
        self.sessions.clear()
        self._changed.set()

    def _later_than(self, after: int) -> list[int]:
        """Newest first."""
        return list(takewhile(after.__lt__, reversed(self._kept)))
