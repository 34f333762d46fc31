"""Works off a round's URLs. A worker goes on to its next URL while a commit waits for the store."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from spyweb_core.messages import MIB
from spyweb_core.tasks import Tasks

# Of the pages that may wait without holding up a worker. More would leave the heap larger at rest.
MAX_HELD_BYTES = 4 * MIB
_BYTES_OF_A_CYCLE = 32 * 1024

# For a cycle that has only its commit left. Takes the page's size, and says whether it was done.
relieve_worker: ContextVar[Callable[[int], bool] | None] = ContextVar("relieve", default=None)


class Relay:
    """A worker is an id that passes from one task to the next, so only one fetches with it."""

    def __init__(
        self,
        urls: asyncio.Queue[str],
        read: Callable[[str, int], Awaitable[None]],
        *,
        may_relieve: bool,
    ) -> None:
        self.tasks = Tasks()
        self._urls = urls
        self._read = read
        self._may_relieve = may_relieve
        self._held_bytes = 0
        self._resting: list[asyncio.Future[int]] = []

    async def work(self, worker_id: int) -> None:
        """Until cancelled."""
        held_bytes = 0

        def relieve(page_bytes: int) -> bool:
            nonlocal held_bytes
            if self._held_bytes < MAX_HELD_BYTES and not self._urls.empty():
                held_bytes = page_bytes + _BYTES_OF_A_CYCLE
                self._held_bytes += held_bytes
                self._hand_over(worker_id)
            return held_bytes > 0

        relieve_worker.set(relieve if self._may_relieve else None)
        while True:
            await self._read(await self._urls.get(), worker_id)
            self._urls.task_done()
            if held_bytes:
                self._held_bytes, held_bytes = self._held_bytes - held_bytes, 0
                self._resting.append(turn := asyncio.get_running_loop().create_future())
                worker_id = await turn

    def _hand_over(self, worker_id: int) -> None:
        if self._resting:
            self._resting.pop().set_result(worker_id)
        else:
            self.tasks.start(self.work(worker_id))
