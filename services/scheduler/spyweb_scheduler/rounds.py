"""Runs one round of a job, on the service that suits it."""

import asyncio
import contextlib
import logging

from spyweb_core.clock import Clock
from spyweb_core.errors import SpywebError
from spyweb_core.logs import log_failure
from spyweb_core.messages import Round, RoundSummary
from spyweb_core.operations import new_op
from spyweb_core.protocols import Fetcher, HookRunner, Store
from spyweb_core.round import run_round

log = logging.getLogger(__name__)


class Rounds:
    def __init__(
        self, store: Store, fetcher: Fetcher, hookrunner: HookRunner, clock: Clock
    ) -> None:
        self._store = store
        self._fetcher = fetcher
        self._hookrunner = hookrunner
        self._clock = clock

    async def run(self, job_id: str, stop: asyncio.Event) -> RoundSummary:
        """Never raises: a round that could not be run is incomplete, and has an error."""
        try:
            round_ = await self._store.begin_round(new_op(), job_id)
        except Exception as error:
            return RoundSummary(complete=False, error=log_failure(log, job_id, error))
        if round_ is None:
            return RoundSummary(complete=False)
        name, started = round_.job.name, self._clock.now()
        log.info("%s: round started", name)
        summary = await self._dispatch(round_, stop)
        await self._finish(round_, summary)
        log.info("%s: round %s", name, _outcome(summary, self._clock.now() - started))
        return summary

    async def _dispatch(self, round_: Round, stop: asyncio.Event) -> RoundSummary:
        if not round_.scripts:
            return await run_round(round_, self._fetcher.run_cycle, stop, self._clock)
        passing_on = asyncio.create_task(self._pass_on(stop, round_))
        try:
            return await self._hookrunner.run_round(round_)
        except Exception as error:
            return RoundSummary(complete=False, error=log_failure(log, round_.job.name, error))
        finally:
            passing_on.cancel()

    async def _pass_on(self, stop: asyncio.Event, round_: Round) -> None:
        await stop.wait()
        with contextlib.suppress(SpywebError):  # The round's own call reports that.
            await self._hookrunner.stop_round(round_.id)

    async def _finish(self, round_: Round, summary: RoundSummary) -> None:
        try:
            await self._store.finish_round(new_op(), round_.job.id, round_.digest, summary)
        except Exception as error:
            cause = log_failure(log, f"{round_.job.name}: the round's outcome was not saved", error)
            summary.error = summary.error or cause


def _outcome(summary: RoundSummary, seconds: float) -> str:
    ending = "finished in" if summary.complete else "stopped after"
    counts = f"{summary.processed} cycle(s), {summary.failed} failed, {summary.new} new item(s)"
    return f"{ending} {seconds:.2f} s: {counts}"
