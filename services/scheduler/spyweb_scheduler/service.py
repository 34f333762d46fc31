"""The scheduler service."""

import asyncio

from spyweb_core.clock import Clock
from spyweb_core.messages import RoundSummary
from spyweb_core.protocols import Fetcher, HookRunner, Store
from spyweb_core.tasks import background
from spyweb_core.watching import follow
from spyweb_scheduler.deliveries import Deliveries
from spyweb_scheduler.rounds import Rounds
from spyweb_scheduler.timetable import Timetable

SHUTDOWN_GRACE_SECONDS = 5.0
_MAX_INTERRUPTIONS = 5


class Scheduler:
    def __init__(
        self, store: Store, fetcher: Fetcher, hookrunner: HookRunner, clock: Clock
    ) -> None:
        self._store = store
        self._clock = clock
        self._rounds = Rounds(store, fetcher, hookrunner, clock)
        self._timetable = Timetable(self._rounds, clock)
        self._deliveries = Deliveries(store, fetcher, clock)

    async def serve(self, stop: asyncio.Event) -> None:
        """Run rounds and deliveries as they fall due, until `stop` is set."""
        store, clock = self._store, self._clock
        try:
            async with background(follow(store, "outbox", self._deliveries.outbox_changed, clock)):
                jobs = follow(store, "jobs", self._jobs_changed, clock)
                async with background(jobs, self._timetable.watch_the_clock()):
                    await stop.wait()
                await self._timetable.close(SHUTDOWN_GRACE_SECONDS)
        finally:
            await self._timetable.close(0)
            await self._deliveries.close()

    async def run_once(self, job_ids: list[str]) -> list[RoundSummary]:
        """One round of each of these jobs, due or not."""
        return await asyncio.gather(*map(self._run_whole_round, job_ids))

    async def deliver_once(self, job_ids: set[str] | None) -> None:
        await self._deliveries.try_once(job_ids)

    async def _run_whole_round(self, job_id: str) -> RoundSummary:
        """A round that was interrupted through no fault of its own is made up."""
        for _ in range(_MAX_INTERRUPTIONS):
            summary = await self._rounds.run(job_id, asyncio.Event())
            if summary.complete or summary.error:
                return summary
        return RoundSummary(complete=False, error="the round was interrupted again and again")

    async def _jobs_changed(self) -> None:
        self._timetable.reconcile(await self._store.schedule())
        await self._deliveries.readdress()
