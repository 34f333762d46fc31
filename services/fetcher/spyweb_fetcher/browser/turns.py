"""A cap on open pages, with a queue that is fair between jobs."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """A freed place goes to each waiting job in turn, however many pages one of them wants."""

    def __init__(self, places: int) -> None:
        self.taken = 0
        self._places = places
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def take(self, job_id: str) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(job_id, deque()).append(turn)
        self._grant()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self.taken -= 1
                self._grant()

    def _grant(self) -> None:
        while self._waiting and self.taken < self._places:
            job_id = next(iter(self._waiting))
            queue = self._waiting.pop(job_id)
            turn = queue.popleft()
            if queue:
                self._waiting[job_id] = queue
            if not turn.cancelled():
                self.taken += 1
                turn.set_result(None)
