"""A round: hands a job's URLs to its workers."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from itertools import count

from msgspec.structs import replace

from spyweb_core.clock import Clock
from spyweb_core.hooks import NO_HOOKS, Hooks
from spyweb_core.identity import listing_id
from spyweb_core.logs import log_failure
from spyweb_core.messages import CycleReport, PageOutcome, Round, RoundSummary, Task, page_key
from spyweb_core.relay import Relay
from spyweb_core.tally import Tally
from spyweb_core.url_queue import UrlQueue

log = logging.getLogger(__name__)

RunTask = Callable[[Task], Awaitable[CycleReport]]


async def run_round(
    round_: Round,
    run_task: RunTask,
    stop: asyncio.Event,
    clock: Clock,
    hooks: Hooks = NO_HOOKS,
    catch_up: Callable[[], Awaitable[None]] | None = None,
) -> RoundSummary:
    """`catch_up` runs before any cycle. Once `stop` is set, only running cycles finish."""
    queue = UrlQueue(round_.job.urls)
    workers = _Workers(round_, run_task, stop, clock)
    await hooks.round_started(queue)
    if catch_up:
        await catch_up()
    if queue.urls is None:
        await workers.run_once_each()
    else:
        await workers.drain(queue)
    await workers.end_round()
    await hooks.round_finished(queue, workers.summary)
    return workers.summary


class _Workers:
    def __init__(self, round_: Round, run_task: RunTask, stop: asyncio.Event, clock: Clock) -> None:
        self._tally = Tally(round_)
        self.summary = self._tally.summary
        self._undecided: list[Task] = []
        self._round = round_
        self._ids = range(1, round_.job.workers + 1)
        self._run_task = run_task
        self._stop = stop
        self._clock = clock
        self._task_numbers = count(1)
        self._begun = False

    async def run_once_each(self) -> None:
        async def work(worker_id: int) -> None:
            await self._stagger(worker_id)
            await self._read_listing(self._round.job.home_url, worker_id)

        await asyncio.gather(*map(work, self._ids))

    async def drain(self, queue: UrlQueue) -> None:
        async def work(worker_id: int) -> None:
            await self._stagger(worker_id)
            await relay.work(worker_id)

        # A lone worker keeps its order, and one that follows `next_page` is not done at a commit.
        may_relieve = len(self._ids) > 1 and not self._round.job.next_page
        relay = Relay(queue.waiting, self._read_listing, may_relieve=may_relieve)
        queue.open()
        for worker_id in self._ids:
            relay.tasks.start(work(worker_id))
        try:
            await queue.waiting.join()
        finally:
            queue.close()
            await relay.tasks.finish(0)

    async def end_round(self) -> None:
        """What has to wait until every page has been seen."""

        async def decide() -> None:
            while self._undecided:
                await self._run_one(replace(self._undecided.pop(), decided=True))

        job = self._round.job
        if self._undecided:
            await asyncio.gather(*(decide() for _ in self._ids))
        listings = self._tally.close()
        if job.key and self.summary.complete and listings:
            url = (job.urls or [job.home_url])[0]
            task = Task(job.id, self._round.id, 0, url, 1, listings=listings)
            self._tally.add_events(await self._attempt(task))

    async def _stagger(self, worker_id: int) -> None:
        if delay_ms := (worker_id - 1) * self._round.job.stagger_ms:
            await self._clock.wait(self._stop, delay_ms / 1000)

    async def _vary(self) -> None:
        """Between cycles, so not before a round's first."""
        begun, self._begun = self._begun, True
        if begun and (variance := self._round.job.variance):
            await self._clock.wait(self._stop, random.uniform(0, variance / 1000))

    async def _read_listing(self, url: str, worker_id: int) -> None:
        """The URL, and each page that `next_page` leads to."""
        job, visited = self._round.job, {url}
        task = Task(job.id, self._round.id, 0, url, worker_id, rendered=job.render is not None)
        while (outcome := await self._run_one(task)) and (url := self._next_url(task, outcome)):
            if url.partition("#")[0] in visited:
                return
            if task.page >= job.max_pages:
                self._tally.cut_short(outcome.listing)
                return
            visited.add(url.partition("#")[0])
            task = replace(task, url=url, page=task.page + 1, unlinked=not outcome.next_url)
            task.listing, task.reach = outcome.listing, outcome.reach

    def _next_url(self, task: Task, outcome: PageOutcome) -> str:
        job = self._round.job
        if outcome.next_url or not (job.next_page and "gone" in job.alert_on and outcome.in_full):
            return outcome.next_url or ""
        # The list may have shrunk, or a redesign may have changed the link.
        former = self._round.pages.get(page_key(outcome.listing, task.page + 1))
        return former.url or "" if former and former.matched and not outcome.past_the_end else ""

    async def _run_one(self, task: Task) -> PageOutcome | None:
        await self._vary()
        if self._stop.is_set():
            self.summary.complete = False
            return None
        task.blanked = self._tally.blanked(decided=task.decided)
        report = await self._attempt(task)
        outcome = report.page or PageOutcome(task.listing or listing_id(task.url))
        if outcome.undecided:
            self._undecided.append(task)
        self._tally.add_page(task, report, outcome)
        return None if report.error else outcome

    async def _attempt(self, task: Task) -> CycleReport:
        job, task.number = self._round.job, next(self._task_numbers)
        try:
            return await self._run_task(task)
        except Exception as error:  # One worker's failure spares the others.
            cause = job.redact(log_failure(log, job.name, error))
            return CycleReport(job.id, task.url, self._clock.now(), error=cause)
