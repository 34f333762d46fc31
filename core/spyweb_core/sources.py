"""The kinds of page that a job can read, and what each implies for its config."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from spyweb_core.errors import ExtractionError
from spyweb_core.fields import Field
from spyweb_core.job import Event, Job
from spyweb_core.recipes import Recipe, detail_recipe
from spyweb_core.selectors import is_json_path, split_attribute


def _fields(names: str, **typed: Field) -> dict[str, Field]:
    return {name: typed.get(name, Field(name, name)) for name in names.split()}


# The sources that need no selectors, each with its fields and the one that identifies an item.
_FIELDS = {
    "feed": _fields("title link date author summary id", date=Field("date", "date", type="date")),
    "product": _fields(
        "name price currency availability sku link id", price=Field("price", "price", type="number")
    ),
    "text": _fields("url text"),
}
_IDENTITY = {"feed": "id", "product": "id", "text": "url"}
_EVENTS: dict[str, list[Event]] = {"product": ["new", "changed"], "text": ["changed"]}


def completed(job: Job, given: Container[str] = ()) -> Job:
    """With the keys that its source implies. `given` are the keys that the user wrote."""
    if job.source == "auto" and not job.selector.strip() and not job.fields:
        job = replace(job, source="feed")
    if job.source != "auto":
        job = _with_keys_of_source(job, given)
    # As part of each field, an edit of `decimal` is an edit of the fields, and makes nothing new.
    detail = job.detail and replace(job.detail, fields=_with_decimal(job.detail.fields, job))
    return replace(job, fields=_with_decimal(job.fields, job), detail=detail)


def _with_decimal(fields: list[Field], job: Job) -> list[Field]:
    return [
        replace(field, decimal=field.decimal or job.decimal) if field.type == "number" else field
        for field in fields
    ]


def _with_keys_of_source(job: Job, given: Container[str]) -> Job:
    own = _FIELDS[job.source]
    fields = [own.get(each.name, each) if each.selector is None else each for each in job.fields]
    fields = fields or list(own.values())
    identity = job.identity or [_IDENTITY[job.source]]
    names = {field.name for field in fields}
    fields += [own[name] for name in identity if name in own and name not in names]
    if job.alert_on == ["new"] and "alert_on" not in given:
        job = replace(job, alert_on=list(_EVENTS.get(job.source, job.alert_on)))
    if job.source == "feed" and job.alert_on == ["new"]:
        return replace(
            job, fields=fields, hash_fields=job.hash_fields or ([] if job.key else identity)
        )
    return replace(job, fields=fields, key=identity)


def reading_problems(job: Job, *, scripted: bool) -> Iterator[str]:
    if job.source == "auto" and not job.selector.strip():
        yield 'selector: is missing; add selector = ".item"'
    if not job.fields:
        yield 'fields: is missing; add fields = ["title:h2", "link:a@href"]'
    yield from _option_problems("fields", job.fields)
    if job.source != "auto":
        yield from _source_problems(job, scripted)
    # A script may extract by itself, and then selectors are only placeholders.
    elif not scripted:
        yield from _selector_problems("", Recipe(job.selector, job.fields))
    if job.next_page:
        yield from _next_page_problems(job.next_page, job)
    if job.detail:
        yield from _option_problems("detail.fields", job.detail.fields)
        yield from _selector_problems("detail.", detail_recipe(job, job.detail))


def _source_problems(job: Job, scripted: bool) -> Iterator[str]:
    if job.source == "text":
        yield from _syntax_problems("selector", job.selector, is_json_path(job.selector))
    elif job.selector.strip():
        yield f'selector: source = "{job.source}" finds its own items; remove one of the two'
    own = _FIELDS[job.source]
    for number, field in enumerate(job.fields, 1):
        if field.selector not in own and not (scripted and field.selector is None):
            yield (
                f'fields[{number}]: source = "{job.source}" has no '
                f"'{field.selector or field.name}'; choose from {', '.join(own)}"
            )


def _selector_problems(table: str, recipe: Recipe) -> Iterator[str]:
    reads_json = is_json_path(recipe.selector)
    yield from _syntax_problems(f"{table}selector", recipe.selector, reads_json)
    for number, field in enumerate(recipe.fields, 1):
        key = f"{table}fields[{number}]"
        if field.selector is None:
            example = f"{field.name}:$.{field.name}" if reads_json else "title:h2"
            yield f'{key}: needs a selector after the name, as in "{example}"'
        else:
            yield from _syntax_problems(key, field.selector, reads_json)


def _next_page_problems(next_page: str, job: Job) -> Iterator[str]:
    selector, _ = split_attribute(next_page)
    if not selector:
        yield 'next_page: needs a selector, as in "a.next"'
    yield from _syntax_problems("next_page", selector, is_json_path(job.selector))


def _syntax_problems(key: str, selector: str, reads_json: bool) -> Iterator[str]:
    if not selector.strip():
        return
    if is_json_path(selector) and not reads_json:
        yield f"{key}: '{selector}' is a JSONPath, so `selector` must be one too, such as \"$[*]\""
        return
    # Imported on first use, so that a process loads only the parsers that its jobs need.
    if reads_json:
        from spyweb_core.extract.json_paths import check_selector
    else:
        from spyweb_core.extract.html import check_selector
    try:
        check_selector(selector)
    except ExtractionError as error:
        yield f"{key}: {error}"


def _option_problems(key: str, fields: list[Field]) -> Iterator[str]:
    for number, field in enumerate(fields, 1):
        if field.decimal and field.type != "number":
            yield f'{key}[{number}].decimal: needs type = "number"'
        if field.date_order and field.type != "date":
            yield f'{key}[{number}].date_order: needs type = "date"'
        try:
            re.compile(field.regex or "")
        except (re.error, OverflowError, RecursionError) as error:
            yield f"{key}[{number}].regex: is not a valid regular expression: {error}"
