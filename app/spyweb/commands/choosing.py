"""Reads the project's jobs for a command, and finds the one that an argument means."""

from collections.abc import Collection
from pathlib import Path

from spyweb_core.errors import SpywebError
from spyweb_core.job import job_id_of
from spyweb_core.keywords import folded
from spyweb_core.messages import JobEntry
from spyweb_core.settings import Settings
from spyweb_store.project.catalog import Catalog

_NAMES_SHOWN = 30


def loaded_catalog(root: Path, settings: Settings) -> Catalog:
    catalog = Catalog(root, settings.data_path(root))
    catalog.overrides = settings.overrides
    catalog.load()
    return catalog


def find_job(entries: Collection[JobEntry], argument: str) -> JobEntry | None:
    """The closest match wins: `C#` would give the id of a job called `C++`."""
    name, job_id = folded(argument), job_id_of(argument)
    matches = (
        *(entry for entry in entries if entry.id == argument),
        *(entry for entry in entries if entry.name == argument),
        *(entry for entry in entries if folded(entry.name) == name),
        *(entry for entry in entries if entry.id == job_id),
    )
    # A copy of a job has its name too, and no id of its own.
    return min(matches, key=lambda entry: entry.id.startswith("unnamed-"), default=None)


def choose_job(entries: Collection[JobEntry], argument: str) -> JobEntry:
    if entry := find_job(entries, argument):
        return entry
    known = ", ".join([entry.name for entry in entries][:_NAMES_SHOWN]) or "none in this folder"
    more = f" and {len(entries) - _NAMES_SHOWN} more" if len(entries) > _NAMES_SHOWN else ""
    # The job that was meant may be in a file that cannot be read.
    errors = dict.fromkeys(f"\n{entry.error}" for entry in entries if entry.error)
    raise SpywebError(f"no job is called '{argument}'. Known jobs: {known}{more}{''.join(errors)}")
