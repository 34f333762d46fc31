"""Waiting on conditions, and a clock that moves only when told."""

import asyncio
import time

from spyweb_core.clock import Clock

PATIENCE_SECONDS = 40


def wait_until(condition, patience=PATIENCE_SECONDS):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


async def until(condition):
    """`condition` may be async."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.005)


class ManualClock(Clock):
    def __init__(self):
        self._now = 1_800_000_000.0
        self._sleepers = {}

    def now(self):
        return self._now

    @property
    def pauses(self):
        """How long each sleeper has left."""
        return sorted(round(due - self._now, 3) for due in self._sleepers.values())

    def advance(self, seconds):
        self._now += seconds
        for alarm, due in list(self._sleepers.items()):
            if due <= self._now + 1e-6:
                del self._sleepers[alarm]
                alarm.set_result(None)

    async def wait(self, event, seconds):
        if seconds > 0 and not event.is_set():
            alarm = asyncio.get_running_loop().create_future()
            self._sleepers[alarm] = self._now + seconds
            interrupted = asyncio.ensure_future(event.wait())
            try:
                await asyncio.wait([alarm, interrupted], return_when=asyncio.FIRST_COMPLETED)
            finally:
                interrupted.cancel()
                self._sleepers.pop(alarm, None)
        return event.is_set()
