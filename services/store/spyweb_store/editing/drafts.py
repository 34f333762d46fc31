"""Turns a draft into the text to be saved, if it is a job and the API may save it."""

import os
from dataclasses import dataclass

from spyweb_core.editing import Config, Draft
from spyweb_core.errors import ConflictError, InvalidError
from spyweb_core.job import Job
from spyweb_core.messages import JobEntry
from spyweb_store.editing.hiding import Hidden
from spyweb_store.editing.keys import config_of, patched, rewritten, value_of
from spyweb_store.editing.places import BOM, gives_id
from spyweb_store.editing.rules import refuse_unsafe
from spyweb_store.editing.toml_text import with_line_feeds
from spyweb_store.project.job_files import entry_from_table
from spyweb_store.project.near_names import CONFIG_FILE
from spyweb_store.project.toml_files import parse_toml

_DRAFT = f"draft/{CONFIG_FILE}"


@dataclass(frozen=True)
class Accepted:
    text: str
    job: Job
    warnings: list[str]


def accept(draft: Draft, former_text: str = "", former: JobEntry | None = None) -> Accepted:
    hidden = Hidden(former_text)
    text, unseen = hidden.restored(_with_id_of(former, _text_of(draft, hidden.text)))
    table, scripts = parse_toml(text.encode()), former.scripts if former else {}
    refuse_unsafe(parse_toml(former_text.encode()), table, unseen, scripts)
    own_id = former.id if former else None
    entry = entry_from_table(table, _DRAFT, scripts=scripts, environ=os.environ, own_id=own_id)
    if entry.job is None:
        raise InvalidError(_unplaced(entry.error or ""))
    return Accepted(text, entry.job, list(map(_unplaced, entry.warnings)))


def draft_with(changes: Config, former_text: str) -> Draft:
    return Draft(patched(config_of(Hidden(former_text).text), changes))


def _text_of(draft: Draft, former_text: str) -> str:
    if draft.toml is None and draft.config is not None:
        return rewritten(former_text, draft.config)
    if draft.toml is None or draft.config is not None:
        raise InvalidError("Give either `config` or `toml`")
    return with_line_feeds(draft.toml.removeprefix(BOM))


def _with_id_of(former: JobEntry | None, text: str) -> str:
    """A job's history is kept under its id, so a new name must not bring a new one."""
    if former is None or former.id.startswith("unnamed-"):
        return text
    config = config_of(text)
    given, name = value_of(config, "id"), value_of(config, "name")
    if given and not gives_id(given, former.id):
        raise InvalidError(f"id: must stay '{former.id}', under which the job's records are kept")
    if given or gives_id(name, former.id):
        return text
    return rewritten(text, patched(config, {"id": former.id}))


def _unplaced(problem: str) -> str:
    return problem.removeprefix(f"{_DRAFT}: ")


def refuse_duplicate(job: Job, others: list[JobEntry]) -> None:
    for other in others:
        # A duplicate that does not run has no claim to its name.
        if other.id == job.id or (other.name == job.name and not other.id.startswith("unnamed-")):
            raise ConflictError(f"name: is too like that of '{other.name}' in {other.source}")
