"""What `spyweb run` shows while it works: new items on stdout, and progress on a terminal."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import orjson

from spyweb.commands.stdout import stdout_to_ourselves
from spyweb_core.job import Job
from spyweb_core.logs import printable, say
from spyweb_core.messages import Candidate, Commit, CycleReport


class RunDisplay:
    def __init__(self, *, as_json: bool) -> None:
        self._format = _as_json if as_json else _as_text
        self._output = stdout_to_ourselves() if as_json else None
        self._unsaid: list[str] = []
        self._advance: Callable[[], None] = lambda: None

    @contextmanager
    def showing_progress(self, jobs: list[Job]) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True, soft_wrap=True)
        bar = Progress(
            *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
        )
        with bar:
            pages = sum(len(job.urls) if job.urls else job.workers for job in jobs)
            task = bar.add_task("Pages", total=pages)
            self._advance = lambda: bar.advance(task)
            yield

    def items_stored(self, commit: Commit, items: list[Candidate]) -> None:
        if not self._unsaid:
            asyncio.get_running_loop().call_soon(self._say_all)
        self._unsaid.append(self._format(commit, items))

    def _say_all(self) -> None:
        """Those of one transaction in one write."""
        texts, self._unsaid = self._unsaid, []
        say("\n".join(texts), self._output)

    def cycle_finished(self, report: CycleReport) -> None:
        self._advance()


def _as_json(commit: Commit, items: list[Candidate]) -> str:
    job = {"job_id": commit.job_id, "job_name": commit.job_name}
    return b"\n".join([orjson.dumps(job | _described(item)) for item in items]).decode()


def _described(item: Candidate) -> dict[str, object]:
    line: dict[str, object] = {"fields": item.fields, "hash": item.hash, "match_key": item.matches}
    if item.event:
        line["event"] = item.event
    if item.previous:
        line["previous"] = item.previous
    return line


def _as_text(commit: Commit, items: list[Candidate]) -> str:
    return printable(f"{commit.job_name}: " + f"\n{commit.job_name}: ".join(map(_line, items)))


def _line(item: Candidate) -> str:
    if not item.event:
        return " | ".join(filter(None, item.fields.values())) or "(blank)"
    previous = item.previous or {}
    values = [
        _change(name, previous[name], value) if name in previous else value
        for name, value in item.fields.items()
    ]
    return f"[{item.event}] {' | '.join(filter(None, values)) or '(blank)'}"


def _change(name: str, old: str, new: str) -> str:
    return f"{name}: {old or '(blank)'} -> {new or '(blank)'}"
