"""The pages that were read lately, so that editing a draft does not ask the site again.

This only saves requests: a gateway that lacks a page fetches it.
"""

import asyncio

import msgspec

from spyweb_core.messages import MIB, Request, Response
from spyweb_core.protocols import Fetcher
from spyweb_core.suggest.survey import read_page

KEPT_SECONDS = 600.0
MAX_PAGES = 16
MAX_BYTES = 24 * MIB


class RecentPages:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._reads: dict[bytes, asyncio.Task[Response]] = {}

    async def read(self, request: Request) -> Response:
        reading = self._reads.get(_key_of(request))
        return await (asyncio.shield(reading) if reading else self.read_anew(request))

    async def read_anew(self, request: Request) -> Response:
        key = _key_of(request)
        self._reads.pop(key, None)
        reading = self._reads[key] = asyncio.create_task(read_page(self._fetcher, request))
        reading.add_done_callback(lambda _: self._settle(key, reading))
        # Others may be waiting for it when this caller leaves.
        return await asyncio.shield(reading)

    def _settle(self, key: bytes, reading: asyncio.Task[Response]) -> None:
        if not _has_page(reading):
            self._forget(key, id(reading))
            return
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._forget, key, id(reading))
        while len(self._reads) > MAX_PAGES or self._size() > MAX_BYTES:
            del self._reads[next(iter(self._reads))]

    def _forget(self, key: bytes, reading_id: int) -> None:
        """By id, since a timer that held the reading would keep its page in memory."""
        if id(self._reads.get(key)) == reading_id:
            del self._reads[key]

    def _size(self) -> int:
        return sum(len(each.result().body) for each in self._reads.values() if _has_page(each))


def _has_page(reading: asyncio.Task[Response]) -> bool:
    return reading.done() and not reading.cancelled() and reading.exception() is None


def _key_of(request: Request) -> bytes:
    return msgspec.msgpack.encode(request)
