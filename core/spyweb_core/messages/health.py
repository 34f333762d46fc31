"""How jobs and services are doing."""

from typing import Literal

from msgspec import Struct, field

from spyweb_core.messages.rounds import CycleReport, RoundSummary

Health = Literal["ok", "warning", "failing", "broken", "waiting", "disabled", "removed"]
ROLES = ("scheduler", "fetcher", "hookrunner", "store", "api")
LEASE_SECONDS = 10.0


class Member(Struct):
    role: str
    id: str
    host: str
    done: int = 0
    # False for a scheduler that stands by.
    active: bool = True
    browsers: int = 0


class AlertCounts(Struct):
    pending: int = 0
    held: int = 0
    rejected: int = 0
    error: str | None = None


class UndeliveredAlert(Struct):
    key: str
    state: str
    created_at: float
    attempts: int
    error: str | None


class JobStatus(Struct):
    id: str
    name: str
    enabled: bool
    health: Health
    problems: list[str] = []
    source: str | None = None
    url: str | None = None
    url_count: int = 0
    interval: int | None = None
    cron: str | None = None
    fields: list[str] = []
    running: bool = False
    last_run_at: float | None = None
    next_run_at: float | None = None
    last_round: RoundSummary | None = None
    alerts: AlertCounts = field(default_factory=AlertCounts)
    # Whether word that the job is broken would reach a channel or a desktop.
    notices_reach_someone: bool = True


class Status(Struct):
    jobs: list[JobStatus]
    storage_error: str | None = None


class Activity(Struct):
    cycles: list[CycleReport]
    alerts: list[UndeliveredAlert]
