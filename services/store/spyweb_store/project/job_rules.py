"""Turns one TOML table into a Job, or into sentences that say what to change."""

import dataclasses
import difflib
import re
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from spyweb_core.environment import hidden
from spyweb_core.errors import SpywebError
from spyweb_core.fields import Field
from spyweb_core.job import (
    PROXY_SCHEMES,
    Detail,
    Job,
    Notification,
    Proxy,
    Retention,
    Webhook,
    job_id_of,
)
from spyweb_core.rendering import Render
from spyweb_core.sources import completed, reading_problems
from spyweb_core.urls import WEB_SCHEMES, parse_absolute, site_part
from spyweb_store.project.manner_rules import manner_problems
from spyweb_store.project.watch_rules import watch_problems

_JOB = TypeAdapter(Job)
_SCHEME_AND_HOST = re.compile(r"[A-Za-z][\w+.-]*://[^/\s]")
_MAX_ID_BYTES = 200  # An id is part of file names.
_MAX_PROBLEMS_SHOWN = 10
_TABLES: dict[str, type] = {
    "detail": Detail,
    "fields": Field,
    "notification": Notification,
    "proxy": Proxy,
    "render": Render,
    "retention": Retention,
    "webhook": Webhook,
}
_EXAMPLES = {
    "name": 'name = "My job"',
    "interval": "interval = 600 for ten minutes",
    "proxy": 'proxy = { urls = ["http://..."] }',
    "retention": "retention = { days = 30 }",
    "webhook": 'webhook = { url = "https://..." }',
}
_ADVICE = {
    "bool": "must be true or false",
    "dataclass": "must be a table",
    "dict": "must be a table",
    "float": "must be a number",
    "int": "must be a whole number",
    "list": 'must be a list, such as ["a", "b"]',
    "string": "must be text in quotes",
    "too": "must not be empty",
}


class InvalidJobError(SpywebError):
    pass


def known_keys_only(
    table: dict[str, Any], warnings: list[str], model: type = Job, path: str = ""
) -> dict[str, Any]:
    """`table` with its keys in lower case, less the unknown ones, which are warned of."""
    names = _keys_of(model)
    known: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower()
        if name not in names:
            warnings.append(f"unknown key '{path}{key}'; {_key_hint(name, model)}")
        elif name in known:
            warnings.append(f"'{path}{key}' repeats a key in another letter case, and is ignored")
        else:
            known[name] = _inner_keys(value, warnings, name) if name in _TABLES else value
    return known


def _inner_keys(value: Any, warnings: list[str], name: str) -> Any:
    if isinstance(value, list):
        return [_inner_keys(each, warnings, name) for each in value]
    if isinstance(value, dict):
        return known_keys_only(value, warnings, _TABLES[name], f"{name}.")
    return value


def _keys_of(model: type) -> list[str]:
    return [field.name for field in dataclasses.fields(model) if field.repr]


def _key_hint(key: str, model: type) -> str:
    if model not in (Job, Field) and key in _keys_of(Job):
        return "move it above the job's first [table]"
    nearest = difflib.get_close_matches(key, _keys_of(model), n=1, cutoff=0)[0]
    return f"the nearest known key is '{nearest}'"


def build_job(table: dict[str, Any], *, scripted: bool) -> Job:
    try:
        job = _JOB.validate_python(table)
    except ValidationError as error:
        problems = list(dict.fromkeys(map(_explain, error.errors())))
    else:
        method = "POST" if "body" in table and "method" not in table else job.method.strip().upper()
        job = completed(
            dataclasses.replace(job, id=job_id_of(job.id or job.name), method=method), table
        )
        problems = [*_identity_problems(job), *_address_problems(job), *manner_problems(job)]
        problems += _page_problems(job, scripted)
        problems += [*reading_problems(job, scripted=scripted), *watch_problems(job, scripted)]
    if problems:
        message = "; ".join(problems[:_MAX_PROBLEMS_SHOWN])
        raise InvalidJobError(hidden(message, table.get("secrets", [])))
    return job


def _explain(details: ErrorDetails) -> str:
    """Values are never repeated, since a URL or a header may hold a secret."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in details["loc"])
    key = "".join(steps).lstrip(".")
    if details["type"] == "missing":
        return f"{key}: is missing; add {_EXAMPLES.get(key, 'it')}"
    if key.startswith("body."):  # Once for each type that it could have.
        return "body: must be text in quotes, or a table"
    message = details["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    if advice := _ADVICE.get(details["type"].partition("_")[0]):
        message = f"{advice}, as in {_EXAMPLES[key]}" if key in _EXAMPLES else advice
    return f"{key}: {message}"


def _identity_problems(job: Job) -> Iterator[str]:
    if not job.id:
        yield "name: the job's id is made from it (or from `id`), so it needs a letter or digit"
    elif len(job.id.encode()) > _MAX_ID_BYTES:
        yield f"name: is too long for an id; shorten it to {_MAX_ID_BYTES} bytes, or set `id`"


def _page_problems(job: Job, scripted: bool) -> Iterator[str]:
    if job.url is None and job.urls is None:
        yield 'url: is missing; add url = "https://...", or a list as `urls`'
    sites = {site_part(url): number for number, url in reversed([*enumerate(job.urls or (), 1)])}
    listed = {f"urls[{sites[site]}]": site for site in sorted(sites, key=sites.__getitem__)}
    for key, url in {"url": job.url, **listed}.items():
        # A script may fetch by itself, with any scheme.
        if url is not None and not (scripted and _SCHEME_AND_HOST.match(url)):
            yield from _url_problems(key, url, WEB_SCHEMES)


def _address_problems(job: Job) -> Iterator[str]:
    if job.webhook.enabled:
        yield from _url_problems("webhook.url", job.webhook.url, WEB_SCHEMES)
    if job.proxy.enabled:
        if not job.proxy.urls:
            yield "proxy.urls: must list at least one proxy, unless enabled = false"
        for number, url in enumerate(job.proxy.urls, 1):
            yield from _url_problems(f"proxy.urls[{number}]", url, PROXY_SCHEMES)


def _url_problems(key: str, url: str, schemes: tuple[str, ...]) -> Iterator[str]:
    try:
        parse_absolute(url, schemes)
    except ValueError as error:
        yield f"{key}: {error}"
