"""A process's place in the cluster: one lease, kept by the store, that covers all that it owns."""

import asyncio
import contextlib
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable
from itertools import count

from spyweb_core.errors import SpywebError, UnavailableError
from spyweb_core.messages import LEASE_SECONDS, Member
from spyweb_core.operations import new_op
from spyweb_core.protocols import Members
from spyweb_core.tasks import background, first_of

log = logging.getLogger(__name__)

RENEW_SECONDS = 2.0


class Membership:
    """Once lost it stays lost: the process drops what it owned, and joins again as a new member."""

    def __init__(self, members: Members, role: str) -> None:
        self.id = new_op()
        self.lost = asyncio.Event()
        # How many cycles or rounds the process has done, for `spyweb status`.
        self.count_done: Callable[[], int] = lambda: 0
        self.count_browsers: Callable[[], int] = lambda: 0
        self._members = members
        self._role = role
        self._good_until = 0.0
        self._renewed = asyncio.Event()

    async def confirmed(self) -> None:
        while time.monotonic() > self._good_until or self.lost.is_set():
            if self.lost.is_set():
                raise UnavailableError(f"this {self._role} has lost its lease")
            await first_of(self._renewed, self.lost)

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Waits for the store for as long as it takes."""
        await self._join()
        try:
            async with background(self._keep_renewing()):
                yield
        finally:
            self.lost.set()
            with contextlib.suppress(SpywebError, TimeoutError):
                await asyncio.wait_for(self._members.leave(new_op(), self.id), 2.0)

    async def _join(self) -> None:
        member = Member(self._role, self.id, socket.gethostname())
        for attempt in count():
            try:
                await self._members.join(new_op(), member)
                return
            except SpywebError as error:
                log.log(logging.DEBUG if attempt else logging.INFO, "Waiting: %s", error)
                await asyncio.sleep(0.25)

    async def _keep_renewing(self) -> None:
        while True:
            asked_at = time.monotonic()
            try:
                if not await self._members.renew(self.id, self.count_done(), self.count_browsers()):
                    break
            except SpywebError:
                await asyncio.sleep(0.25)
                continue
            self._good_until = asked_at + LEASE_SECONDS
            self._renewed.set()
            self._renewed = asyncio.Event()
            await asyncio.sleep(RENEW_SECONDS)
        log.warning("This %s was out of touch for too long, and joins anew", self._role)
        self.lost.set()
