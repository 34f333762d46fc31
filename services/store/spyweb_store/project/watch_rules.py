"""Mistakes in the keys that name fields, and that say what is news."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import normalize

from spyweb_core.conditions import Condition, parse
from spyweb_core.job import Job

_ADD_A_KEY = 'needs a `key` that says which item is which, such as key = ["link"]'


def watch_problems(job: Job, scripted: bool) -> Iterator[str]:
    yield from _name_problems(job)
    yield from _detail_problems(job)
    if not job.alert_on:
        yield "alert_on: must not be empty; choose from new, changed, gone and back"
    if not job.key and (events := [event for event in job.alert_on if event != "new"]):
        yield f"alert_on: '{events[0]}' {_ADD_A_KEY}"
    for text in job.where:
        try:
            problems = [_condition_problem(each, job, scripted) for each in parse(text)]
        except ValueError as error:
            problems = [str(error)]
        yield from (f"where: '{text[:80]}': {problem}" for problem in problems if problem)


def _name_problems(job: Job) -> Iterator[str]:
    names = Counter(field.name for field in job.all_fields)
    for name in sorted(name for name in names if names[name] > 1):
        yield f"fields: '{name}' is declared twice; rename one"
    lists = {"search_fields": job.search_fields, "hash_fields": job.hash_fields, "key": job.key}
    for key, chosen in lists.items():
        for name in chosen or ():
            if name not in names:
                yield f"{key}: {_not_a_field(name, job)}"


def _not_a_field(name: str, job: Job) -> str:
    names = [field.name for field in job.all_fields]
    if normalize("NFC", name) in (normalize("NFC", each) for each in names):
        return f"'{name}' has its accents encoded otherwise than in `fields`; copy it from there"
    return f"'{name}' is not a field; choose from {', '.join(names)}"


def _detail_problems(job: Job) -> Iterator[str]:
    if job.detail is None:
        return
    if job.detail.link not in (names := [field.name for field in job.fields]):
        yield f"detail.link: '{job.detail.link}' is not a field; choose from {', '.join(names)}"
    for name in sorted({field.name for field in job.detail.fields}.intersection(job.identity)):
        key = "key" if job.key else "hash_fields"
        yield f"{key}: '{name}' is read from the detail page; choose fields of the list"


def _condition_problem(condition: Condition, job: Job, scripted: bool) -> str | None:
    field = next((each for each in job.all_fields if each.name == condition.field), None)
    if condition.is_motion and not job.key:
        return f"'{condition.verb}' {_ADD_A_KEY}"
    if condition.is_motion and condition.field in job.key:
        return f"'{condition.field}' is part of the key, so it never changes"
    if field is None:
        # A script may add fields of its own.
        return _not_a_field(condition.field, job) if condition.field and not scripted else None
    if condition.verb[0] in "<>" and field.type == ("date" if condition.words == () else "number"):
        return f"'{field.name}' is a {field.type}; compare it with one"
    return None
