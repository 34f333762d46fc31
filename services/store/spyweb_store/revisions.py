"""Lets other services wait for a change, with no call from the store to them."""

import asyncio
import contextlib

from spyweb_core.operations import new_op

# Short enough for a transport to tell a quiet store from a dead one.
MAX_WAIT_SECONDS = 5.0


class Revision:
    def __init__(self) -> None:
        self._value = new_op()
        self._changed = asyncio.Event()

    def advance(self) -> None:
        self._changed.set()
        self._value, self._changed = new_op(), asyncio.Event()

    async def after(self, known: str) -> str:
        if known == self._value:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(MAX_WAIT_SECONDS):
                    await self._changed.wait()
        return self._value
