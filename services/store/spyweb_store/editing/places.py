"""Where a job's text is: a config.toml of its own, or a stretch of jobs.toml."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from spyweb_core.editing import Config
from spyweb_core.errors import RefusedError
from spyweb_core.job import id_as_spelt, job_id_of
from spyweb_core.messages import JobEntry
from spyweb_store.editing.keys import value_of
from spyweb_store.editing.toml_text import headers, with_headers, with_line_feeds
from spyweb_store.project.job_rules import InvalidJobError
from spyweb_store.project.near_names import JOBS_FILE
from spyweb_store.project.toml_files import parse_toml, read_file

BOM = "\ufeff"
_JOBS = re.compile(r"""(["']?)jobs\1[ \t]*(\.[ \t]*|$)""", re.IGNORECASE)
_REST_OF_LINE = re.compile(r"[^\r\n]*(\r\n|\r|\n|\Z)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Place:
    # The whole file, and the job's stretch of it.
    whole: str
    start: int
    end: int
    # In jobs.toml: the job's `[[jobs]]`, with the comments above it, and that name as it is spelt.
    heading_start: int = 0
    list_name: str = ""

    @property
    def text(self) -> str:
        """As a config.toml would have it."""
        text = with_line_feeds(self.whole[self.start : self.end])
        return with_headers(text, lambda name: _JOBS.sub("", name, 1)) if self.list_name else text

    def whole_with(self, text: str) -> str:
        before, after = self.whole[: self.start], self.whole[self.end :]
        if self.list_name:
            text = with_headers(text, lambda name: f"{self.list_name}.{name}")
            text = ("" if before.endswith(("\r", "\n")) else "\n") + text
            text += "" if text.endswith("\n") or not after else "\n"
        newline = found[0] if (found := re.search(r"\r\n|\r|\n", self.whole)) else "\n"
        return before + text.replace("\n", newline) + after

    def whole_without(self) -> str:
        return self.whole[: self.heading_start] + self.whole[self.end :].lstrip("\r\n")


def place_of(root: Path, entry: JobEntry) -> Place:
    """Raises RefusedError if the job cannot be told from the rest, or its secrets from its text."""
    try:
        content = read_file(root, entry.source)
        if entry.folder:
            parse_toml(content)
            return Place(whole := content.decode(), len(BOM) * whole.startswith(BOM), len(whole))
        tables, places = _listed_jobs(content)
    except InvalidJobError as error:
        raise RefusedError(f"{entry.source} {error}. Mend the file itself") from None
    if not (isinstance(tables, list) and len(tables) == len(places)):
        raise RefusedError(f"To be edited here, each job of {JOBS_FILE} must start with [[jobs]]")
    number = _number_of(entry, tables)
    if number is None or repr(parse_toml(places[number].text.encode())) != repr(tables[number]):
        raise RefusedError(f"The job is not in one piece in {JOBS_FILE}. Mend the file itself")
    return places[number]


@lru_cache(maxsize=1)
def _listed_jobs(content: bytes) -> tuple[Any, list[Place]]:
    """Kept, since reading, checking and saving a job would each parse thousands of others."""
    return value_of(parse_toml(content), "jobs"), _listed_places(content.decode())


def gives_id(name: object, job_id: str) -> bool:
    return job_id in (job_id_of(str(name)), id_as_spelt(str(name)))


def _number_of(entry: JobEntry, tables: list[Config]) -> int | None:
    def name_of(number: int) -> Any:
        return value_of(tables[number], "name")

    numbers = range(len(tables))
    # Of two with one id the first has it, and the other is known only by its name or place.
    by_id = (n for n in numbers if gives_id(value_of(tables[n], "id") or name_of(n), entry.id))
    by_name = (
        n for n in reversed(numbers) if entry.name in (name_of(n), f"job {n + 1} of {JOBS_FILE}")
    )
    return next(by_name if entry.id.startswith("unnamed-") else by_id, None)


def _listed_places(whole: str) -> list[Place]:
    """A job reaches as far as the next header that is not one of its own tables'."""
    bounds = [
        (header, listed)
        for header in headers(whole)
        if not ((listed := _JOBS.match(header[2])) and listed[2])
    ]
    places, previous_end = [], 0
    for number, (header, listed) in enumerate(bounds, 1):
        heading_start = _start_of_heading(whole, previous_end, header.start())
        rest = _REST_OF_LINE.match(whole, header.end())
        start = previous_end = rest.end() if rest else header.end()
        end = len(whole)
        if number < len(bounds):
            end = _start_of_heading(whole, start, bounds[number][0].start())
        if listed:
            end = _before_blank_lines(whole, start, end)
            places.append(Place(whole, start, end, heading_start, header[2]))
    return places


def _start_of_heading(whole: str, floor: int, header_start: int) -> int:
    """Comments right above a header go with it, unless they open the file or close a job."""
    before = whole[floor:header_start].rstrip(" \t")
    lines = _LINE.findall(before)
    above = list(takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines)))
    set_apart = len(above) < len(lines) and lines[-len(above) - 1].isspace()
    return floor + len(before) - (sum(map(len, above)) if set_apart else 0)


def _before_blank_lines(whole: str, start: int, end: int) -> int:
    last = start + len(whole[start:end].rstrip())
    rest = _REST_OF_LINE.match(whole, last, end)
    return rest.end() if rest and last > start else start
