"""The URLs of one round, shared by its workers."""

import asyncio

from spyweb_core.errors import SpywebError

MAX_SCRIPTED_URLS = 10_000


class UrlQueue:
    def __init__(self, urls: list[str] | None) -> None:
        # None means that the job has no queue: each worker has one cycle on the job's `url`.
        self.urls = urls
        self.pushed = 0
        self.duplicates = 0
        self.waiting: asyncio.Queue[str] = asyncio.Queue()
        self._queued: set[str] | None = None

    def open(self) -> None:
        self._queued = set(self.urls or ())
        for url in self.urls or ():
            self.waiting.put_nowait(url)

    def close(self) -> None:
        self._queued = None

    def push(self, url: str) -> bool:
        """Add a URL to the running round, unless the round has had it already."""
        if self._queued is None:
            raise SpywebError("there is no running queue; set `urls`, or queue.urls in on_start")
        if url in self._queued:
            self.duplicates += 1
            return False
        if len(self._queued) >= MAX_SCRIPTED_URLS:
            raise SpywebError(f"the queue is full at {MAX_SCRIPTED_URLS} URLs a round")
        self._queued.add(url)
        self.waiting.put_nowait(url)
        self.pushed += 1
        return True
