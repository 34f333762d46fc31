"""What a draft job would read from its page."""

from dataclasses import dataclass

from spyweb_core.extract import extract
from spyweb_core.job import Job
from spyweb_core.keywords import Keywords
from spyweb_core.messages import Response
from spyweb_core.recipes import recipe_of

MAX_ROWS = 50
MAX_VALUE_LENGTH = 2000


@dataclass
class PreviewColumn:
    name: str
    type: str


@dataclass
class Preview:
    count: int
    columns: list[PreviewColumn]
    # The first items, with long values cut short.
    rows: list[dict[str, str]]
    warnings: list[str]


def preview(response: Response, job: Job) -> Preview:
    extraction = extract(response, recipe_of(job, [], job.home_url))
    rows = [item.fields for item in Keywords(job).filter(extraction.items)]
    columns = [PreviewColumn(field.name, field.type) for field in job.fields]
    shown = [{name: row[name][:MAX_VALUE_LENGTH] for name in row} for row in rows[:MAX_ROWS]]
    return Preview(len(rows), columns, shown, extraction.warnings + _doubts(job, rows))


def _doubts(job: Job, rows: list[dict[str, str]]) -> list[str]:
    if not rows:
        return []
    blank = [each.name for each in job.fields if not any(row.get(each.name) for row in rows)]
    # A source's own fields are there whether or not the page has them.
    doubts = [f"{name} is blank in every item" for name in blank if job.source == "auto"]
    different = {tuple(row.values()) for row in rows}
    keys = {tuple(row.get(name) for name in job.key) for row in rows}
    if job.key and len(keys) < len(different):
        doubts.append(
            f"some items have the same {' and '.join(job.key)}, so their changes cannot be followed"
        )
    return doubts
