"""`spyweb run`: one round of each job, one try at each pending alert, and a verdict."""

import time
from pathlib import Path

from spyweb.commands.choosing import choose_job
from spyweb.commands.run_display import RunDisplay
from spyweb.link import Link
from spyweb.wiring import Monitor, one_process
from spyweb_core import runtime
from spyweb_core.clock import Clock
from spyweb_core.errors import SpywebError
from spyweb_core.logs import complain
from spyweb_core.messages import JobEntry, JobStatus, RoundSummary
from spyweb_core.settings import Settings


def run(root: Path, settings: Settings, link: Link, wanted: str | None, *, as_json: bool) -> int:
    display = RunDisplay(as_json=as_json)

    async def main() -> bool:
        async with one_process(root, settings, link, Clock()) as monitor:
            await monitor.load()
            return await _run(monitor, wanted, display)

    return 0 if runtime.run(main()) else 1


async def _run(monitor: Monitor, wanted: str | None, display: RunDisplay) -> bool:
    entries = _chosen(await monitor.store.jobs(), wanted)
    scope = None if wanted is None else {entries[0].id}
    jobs = [entry.job for entry in entries if entry.job and entry.job.enabled]
    started = time.perf_counter()
    monitor.local_store.observer = display
    with display.showing_progress(jobs):
        summaries = await monitor.scheduler.run_once([job.id for job in jobs])
    await monitor.scheduler.deliver_once(scope)
    statuses = [job for job in (await monitor.store.status()).jobs if not scope or job.id in scope]
    return _verdict(statuses, summaries, time.perf_counter() - started)


def _chosen(entries: list[JobEntry], wanted: str | None) -> list[JobEntry]:
    if wanted is None:
        return entries
    entry = choose_job(entries, wanted)
    if entry.job and not entry.job.enabled:
        raise SpywebError(
            f"job '{entry.name}' is disabled; set enabled = true in {entry.source}, "
            "or try it with `spyweb debug`"
        )
    return [entry]


def _verdict(statuses: list[JobStatus], summaries: list[RoundSummary], seconds: float) -> bool:
    """Prints one line of totals. Each trouble in it has been logged with its cause."""
    for job in statuses:
        if job.health == "removed" or (job.alerts.pending and not job.alerts.error):
            complain(f"{job.name}: {'; '.join(job.problems)}")
    troubles = {
        "broken job(s)": sum(job.health == "broken" for job in statuses),
        "failed cycle(s)": sum(summary.failed for summary in summaries),
        "failed round(s)": sum(bool(each.error) and not each.failed for each in summaries),
        "alert(s) not delivered yet": sum(job.alerts.pending + job.alerts.held for job in statuses),
    }
    new = sum(summary.new for summary in summaries)
    pages = sum(summary.processed for summary in summaries)
    totals = f"{new} new item(s) from {pages} page(s) of {len(summaries)} job(s) in {seconds:.1f} s"
    complain("; ".join([totals, *(f"{n} {trouble}" for trouble, n in troubles.items() if n)]))
    return not any(troubles.values())
