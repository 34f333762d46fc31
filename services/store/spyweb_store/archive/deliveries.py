"""The delivery log: the outbox, and what has lately left it, read as one list."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from spyweb_core.archive import AlertPage, AlertState, Attempt, LoggedAlert, TracedCycle
from spyweb_core.channels import label_of
from spyweb_core.errors import ConflictError, NotFoundError
from spyweb_core.messages import CycleReport
from spyweb_store.archive.cursors import cursor_at, place_of
from spyweb_store.sql import Sql, as_json
from spyweb_store.tables import outbox

_COLUMNS = "key, destination, state, created_at, items, attempts, error, length(payload), log"
# An alert in parts has the first of these that any part has.
_WORST_FIRST: tuple[AlertState, ...] = ("held", "pending", "rejected", "discarded", "delivered")


def _from_both(query: str) -> str:
    return " UNION ALL ".join(query.format(table) for table in ("_spyweb_outbox", "_spyweb_sent"))


def page(sql: Sql, job_id: str, cursor: str, limit: int) -> AlertPage:
    place = place_of(cursor, tuple[float, str]) if cursor else (1e308, "")
    rows = sql.rows(
        _from_both(
            f"SELECT {_COLUMNS} FROM {{}} WHERE job_id = ?1 AND (created_at, key) < (?2, ?3)"
        )
        + " ORDER BY created_at DESC, key DESC LIMIT ?4",
        *(job_id, *place, limit + 1),
    )
    alerts = [_logged(row) for row in rows[:limit]]
    more = len(rows) > limit
    return AlertPage(alerts, cursor_at(alerts[-1].created_at, alerts[-1].key) if more else None)


def one(sql: Sql, job_id: str, key: str) -> LoggedAlert:
    shown = "iif(splittable OR items IS NULL OR state = 'held', payload, NULL)"
    query = f"SELECT {_COLUMNS}, {shown} FROM {{}} WHERE job_id = ?1 AND key = ?2"
    if not (rows := sql.rows(_from_both(query), job_id, key)):
        raise NotFoundError("The job has no such alert, or the log no longer holds it")
    *row, payload = rows[0]
    return msgspec.structs.replace(
        _logged(row), payload=payload and payload.decode(errors="replace")
    )


def _logged(row: Sequence[Any]) -> LoggedAlert:
    key, destination, state, created_at, items, attempts, error, size, log = row
    can_resend = size is not None and state not in ("pending", "held")
    attempted = msgspec.json.decode(log, type=list[Attempt])
    return LoggedAlert(
        key, label_of(destination), state, created_at, items, attempts, error, can_resend, attempted
    )


def send_again(sql: Sql, op: str, job_id: str, key: str) -> str:
    alert = one(sql, job_id, key)
    if alert.state == "pending":
        raise ConflictError("The alert already waits to be sent")
    if not alert.can_resend:
        raise ConflictError("The job's before_webhook has not released the alert")
    return outbox.send_again(sql, key, op)


def discard(sql: Sql, job_id: str, key: str) -> None:
    if one(sql, job_id, key).state == "delivered":
        raise ConflictError("The alert has been delivered")
    outbox.discard(sql, job_id, key)


def traced(sql: Sql, cycles: list[CycleReport]) -> tuple[list[TracedCycle], dict[str, AlertState]]:
    """The cycles with how much of each was delivered, and the state of each of their alerts."""
    parts: dict[str, list[Sequence[Any]]] = {}
    for key, *part in sql.rows(
        _from_both(
            """SELECT value, state, destination, items FROM json_each(?1) CROSS JOIN {} AS alert
               ON alert.key >= value AND alert.key < value || '/'
               WHERE alert.key = value OR substr(alert.key, length(value) + 1, 1) = '.'"""
        ),
        as_json(list({key for cycle in cycles for key in cycle.alerts})),
    ):
        parts.setdefault(key, []).append(part)
    states = {key: min((part[0] for part in parts[key]), key=_WORST_FIRST.index) for key in parts}
    return [_with_delivered(cycle, parts) for cycle in cycles], states


def _with_delivered(cycle: CycleReport, parts: dict[str, list[Sequence[Any]]]) -> TracedCycle:
    reached: Counter[str] = Counter()
    for state, destination, items in (part for key in cycle.alerts for part in parts.get(key, ())):
        reached[destination] += (items or 0) if state == "delivered" else 0
    delivered = max(reached.values(), default=None if cycle.alerts else 0)
    return TracedCycle(**msgspec.structs.asdict(cycle), delivered=delivered)
