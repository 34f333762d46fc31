"""Prometheus metrics. All come from the store, so every gateway of a cluster gives the same."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from spyweb_api.backend import Cluster
from spyweb_core.messages import ROLES, Health, JobStatus, Status

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

# What each job has, and how to read it. None leaves the job out.
_OF_EACH_JOB: dict[str, tuple[str, Callable[[JobStatus], float | None]]] = {
    "up": (
        "0 if the job is broken or failing",
        lambda job: job.health not in ("broken", "failing"),
    ),
    "last_run_timestamp_seconds": ("When its last round ended", lambda job: job.last_run_at),
    "last_round_new_items": (
        "Items that its last round alerted of",
        lambda job: job.last_round.new if job.last_round else None,
    ),
    "last_round_failed_cycles": (
        "Cycles that failed in its last round",
        lambda job: job.last_round.failed if job.last_round else None,
    ),
    "undelivered_alerts": (
        "Alerts that are pending, held or rejected",
        lambda job: job.alerts.pending + job.alerts.held + job.alerts.rejected,
    ),
}


def exposition(status: Status, cluster: Cluster) -> bytes:
    return generate_latest(_Snapshot(status, cluster))


@dataclass
class _Snapshot(Collector):
    status: Status
    cluster: Cluster

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs, cluster = self.status.jobs, self.cluster
        healths = {each: sum(job.health == each for job in jobs) for each in get_args(Health)}
        roles = {role: sum(each.role == role for each in cluster.services) for role in ROLES}
        yield _gauges("jobs", "Jobs by health", "health", healths)
        for name, (meaning, read) in _OF_EACH_JOB.items():
            yield _gauges(f"job_{name}", meaning, "job_id", {job.id: read(job) for job in jobs})
        yield _gauges("services", "Live services by role", "role", roles)
        yield GaugeMetricFamily("spyweb_backlog", "Cycles that wait for a fetcher", cluster.backlog)
        yield GaugeMetricFamily("spyweb_browsers", "Running browsers", cluster.browsers)
        writable = self.status.storage_error is None
        yield GaugeMetricFamily("spyweb_storage_up", "0 if the last write failed", writable)


def _gauges(
    name: str, meaning: str, label: str, values: Mapping[str, float | None]
) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"spyweb_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        if value is not None:
            family.add_metric([labelled], value)
    return family
