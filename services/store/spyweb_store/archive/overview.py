"""One page of the jobs, however many there are."""

from collections import Counter
from typing import get_args

import msgspec

from spyweb_core.archive import CycleOutcome, JobOrder
from spyweb_core.messages import Health, JobStatus
from spyweb_store.archive.words import folded
from spyweb_store.sql import Sql, as_json

RECENT_CYCLES = 12
_WORST_FIRST = ("broken", "failing", "warning", "removed", "waiting", "ok", "disabled")


def chosen(
    jobs: list[JobStatus], text: str, health: list[Health], order: JobOrder
) -> list[JobStatus]:
    if health:
        jobs = [job for job in jobs if job.health in health]
    for term in folded(text).split():
        jobs = [job for job in jobs if term in folded(f"{job.name} {job.id} {job.url or ''}")]
    if order == "name":
        return sorted(jobs, key=lambda job: folded(job.name))
    if order == "health":
        return sorted(jobs, key=lambda job: _WORST_FIRST.index(job.health))
    return jobs


def counts(jobs: list[JobStatus]) -> dict[str, int]:
    return dict.fromkeys(get_args(Health), 0) | Counter(str(job.health) for job in jobs)


def recent(sql: Sql, job_ids: list[str]) -> dict[str, list[CycleOutcome]]:
    outcomes: dict[str, list[CycleOutcome]] = {job_id: [] for job_id in job_ids}
    rows = sql.rows(
        f"""SELECT job_id, failed, json_extract(report, '$.started_at', '$.stored')
            FROM json_each(?) AS given CROSS JOIN _spyweb_cycles AS cycle ON cycle.id IN (
                SELECT id FROM _spyweb_cycles WHERE job_id = given.value
                ORDER BY id DESC LIMIT {RECENT_CYCLES})
            ORDER BY cycle.id""",
        as_json(job_ids),
    )
    for job_id, failed, figures in rows:
        started_at, stored = msgspec.json.decode(figures)
        outcomes[job_id].append(CycleOutcome(started_at, bool(failed), stored or 0))
    return outcomes
