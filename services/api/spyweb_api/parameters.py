"""Query parameters that several routes take."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import Query

from spyweb_core.archive import Filter
from spyweb_core.errors import InvalidError
from spyweb_core.job import Event

Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str, Query(description="The `next_cursor` of the page before.")]
Words = Annotated[str, Query(max_length=500)]
FieldValues = Annotated[
    list[str], Query(default_factory=list, max_length=50, description="Each is `name:value`.")
]
Moment = Annotated[str, Query(description="An ISO 8601 date or time; UTC unless it has an offset.")]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ALL = Filter()


async def record_filter(
    event: Annotated[list[Event], Query(default_factory=list, max_length=50)],
    q: Words = "",
    hash: Annotated[str, Query(description="Only the records of this item.")] = "",
    since: Moment = "",
    until: Moment = "",
    newer_than: Annotated[str, Query(pattern=r"^(-?[0-9]{1,19})?$")] = "",
) -> Filter:
    first = max(
        _nanoseconds("since", since) if since else _ALL.first,
        int(newer_than) + 1 if newer_than else _ALL.first,
    )
    last = _nanoseconds("until", until) - 1 if until else _ALL.last
    first, last = (max(_ALL.first, min(bound, _ALL.last)) for bound in (first, last))
    return Filter(q, event, [], hash, first, last)


def _nanoseconds(parameter: str, text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InvalidError(
            f"{parameter}: must be a date or time such as 2026-01-31 or 2026-01-31T09:00:00Z; "
            "in a URL, a + is written %2B"
        ) from None
    elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
    return elapsed // timedelta(microseconds=1) * 1000


def pairs_of(parameter: str, values: list[str]) -> list[tuple[str, str]]:
    parts = [each.partition(":") for each in values]
    if not all(colon for _, colon, _ in parts):
        raise InvalidError(f"{parameter}: must be a field's name and a value, as in stock:In stock")
    return [(name, value) for name, _, value in parts]
