"""Mistakes in the keys that say when and how a job asks, and whom it tells."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from spyweb_core.apprise_urls import ChannelError, open_channel
from spyweb_core.environment import REFERENCE, Expansion
from spyweb_core.job import Job
from spyweb_core.requests import encoded_body
from spyweb_core.timing import timing_problems

MAX_CHANNELS = 32
_METHOD = re.compile(r"[A-Z][A-Z-]*")


def manner_problems(job: Job) -> Iterator[str]:
    yield from timing_problems(job)
    if not _METHOD.fullmatch(job.method):
        yield "method: must be one word, such as GET or POST"
    try:
        encoded_body(job)
    except TypeError as error:
        yield f"body: cannot be sent: {error}"


def usable_channels(alerts: Any, environ: Mapping[str, str] | None) -> tuple[list[str], list[str]]:
    """Those that can be sent to, whatever else is wrong, and the problems of the others."""
    alerts = [alerts] if isinstance(alerts, str) else [] if alerts is None else alerts
    if not isinstance(alerts, list) or not all(isinstance(url, str) for url in alerts):
        return [], ['alerts: must be a list of URLs, such as ["ntfy://my-topic"]']
    if len(alerts) > MAX_CHANNELS:
        return [], [f"alerts: may list at most {MAX_CHANNELS} channels"]
    urls, problems = [], []
    for number, written in enumerate(alerts, 1):
        if environ is None and REFERENCE.search(written):
            continue
        expansion = Expansion(environ or {})
        url = expansion.of(written, f"alerts[{number}]").strip()
        if expansion.problems:
            problems += expansion.problems
        elif problem := _channel_problem(url):
            problems.append(f"alerts[{number}]: {problem}")
        else:
            urls.append(url)
    return urls, problems


@lru_cache(maxsize=1024)
def _channel_problem(url: str) -> str | None:
    try:
        open_channel(url)
    except ChannelError as error:
        return str(error)
    return None
