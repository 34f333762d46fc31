"""Pulls exactly as many messages from a JetStream consumer as there is room for.

The client's own `fetch` holds part of a batch back until its timeout, and may return too many.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any

import orjson
from nats.aio.msg import Msg
from nats.errors import NoRespondersError

from spyweb_core.clock import Clock
from spyweb_core.cluster.connection import Connection, unsubscribe
from spyweb_core.operations import new_op
from spyweb_core.sites import standing_aside
from spyweb_core.tasks import Tasks

_EXPIRY_SECONDS = 1.0
_NO_RESPONDERS = "503"


class Intake:
    def __init__(
        self,
        connection: Connection,
        stream: str,
        consumer: str,
        work_on: Callable[[Msg], Coroutine[Any, Any, None]],
    ) -> None:
        self._connection = connection
        self._subject = f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}"
        self._inbox = f"spyweb.intake.{new_op()}"
        self._work_on = work_on
        self._tasks = Tasks()
        self._changed = asyncio.Event()
        # Messages asked for and neither sent nor declined, and when the last request lapses.
        self._asked = 0
        self._lapses_at = 0.0
        self._consumer_is_gone = False
        # Cycles that only wait for their turn at a site, and so hold no slot.
        self._aside = 0

    @contextlib.asynccontextmanager
    async def receiving(self) -> AsyncIterator[None]:
        subscription = await self._connection.subscribe(self._inbox, self._receive)
        try:
            yield
        finally:
            await unsubscribe(subscription)
            await self._tasks.finish(0)

    async def fill(self, slots: int) -> None:
        """Ask for a message for each free slot, and wait until there may be more room."""
        if self._consumer_is_gone:
            self._consumer_is_gone = False
            raise NoRespondersError
        self._changed.clear()
        if (room := slots + self._aside - len(self._tasks) - self._outstanding()) > 0:
            self._asked += room
            self._lapses_at = time.monotonic() + 3 * _EXPIRY_SECONDS
            request = orjson.dumps({"batch": room, "expires": int(_EXPIRY_SECONDS * 1e9)})
            await self._connection.client.publish(self._subject, request, self._inbox)
        await Clock().wait(self._changed, _EXPIRY_SECONDS)

    async def finish(self, grace: float) -> None:
        while self._outstanding():
            self._changed.clear()
            await Clock().wait(self._changed, _EXPIRY_SECONDS)
        await self._tasks.finish(grace)

    @contextlib.contextmanager
    def _standing_aside(self) -> Iterator[None]:
        self._aside += 1
        self._changed.set()
        try:
            yield
        finally:
            self._aside -= 1

    def _outstanding(self) -> int:
        # A server that went away declines nothing.
        self._asked = max(self._asked, 0) if time.monotonic() < self._lapses_at else 0
        return self._asked

    async def _receive(self, message: Msg) -> None:
        if message.data:
            self._asked -= 1
            standing_aside.set(self._standing_aside)
            task = self._tasks.start(self._work_on(message))
            task.add_done_callback(lambda _: self._changed.set())
            return
        headers = message.headers or {}
        self._asked -= int(headers.get("Nats-Pending-Messages", 0))
        self._consumer_is_gone |= headers.get("Status") == _NO_RESPONDERS
        self._changed.set()
