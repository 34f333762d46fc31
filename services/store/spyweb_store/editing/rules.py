"""What an edit through the API may not do, though an edit of the file may.

Whoever holds the gateway's key is not thereby given the machine's secrets or files.
"""

import re
from collections.abc import Iterator
from typing import Any

from spyweb_core.editing import Config
from spyweb_core.environment import REFERENCE
from spyweb_core.errors import RefusedError
from spyweb_core.messages import Scripts
from spyweb_core.urls import origins_of
from spyweb_store.editing.keys import KeyPath, strings_in, value_of
from spyweb_store.project.job_rules import known_keys_only

_SECRET_IN_LUA = re.compile(rb"(?i)env_get|authorization|token|api.?key|secret|password|cookie")
_ADVICE = "edit the job's file instead"


def refuse_unsafe(old: Config, new: Config, unseen: set[KeyPath], scripts: Scripts) -> None:
    """`unseen` has the paths of the secrets that the edit keeps without having been shown them."""
    old, new = known_keys_only(old, []), known_keys_only(new, [])
    if added := _references(new) - _references(old):
        path, _ = min(added)
        raise RefusedError(
            f"{'.'.join(path)}: the API cannot add or change a value that has ${{SPYWEB_...}}; "
            + _ADVICE
        )
    secrets = unseen | {path for path, _ in _references(new)}
    if any(map(_SECRET_IN_LUA.search, scripts.values())):
        secrets |= {("headers",), ("webhook", "headers")}  # It may send one either way.
    if key := next(_redirections(old, new, secrets), None):
        raise RefusedError(
            f"{key}: the job sends a secret there, so the API cannot change it; "
            f"type the secret anew in the same edit, remove it, or {_ADVICE}"
        )
    if scripts and not all(map(origins_of, _pages(new) - _pages(old))):
        raise RefusedError(f"url: the API takes only http:// and https://; {_ADVICE}")


def _references(table: Config) -> set[tuple[KeyPath, str]]:
    return {
        (path, holder[key])
        for path, holder, key in strings_in(table)
        if any(not found[1] for found in REFERENCE.finditer(holder[key]))
    }


def _redirections(old: Config, new: Config, secrets: set[KeyPath]) -> Iterator[str]:
    """The changed keys that would send one of the secrets to somewhere new."""
    holders = {path[0] for path in secrets}
    if holders & {"headers", "body"} and not _pages(new) <= _pages(old):
        yield "url"
    # A TRACE would echo them into a record, and a DELETE would act with their authority.
    if holders & {"headers", "body", "url", "urls"} and _methods(new) - _methods(old) - {"GET"}:
        yield "method"
    if holders & {"headers", "body", "url", "urls"}:
        if not _proxies(new) <= _proxies(old):
            yield "proxy"
        if _changed(old, new, "headers", "host"):
            yield "headers.Host"
    if "webhook" in holders and _changed(old, new, "webhook", "headers", "host"):
        yield "webhook.headers.Host"
    signed = any(path[:2] == ("webhook", "headers") for path in secrets)
    if signed and _changed(old, new, "webhook", "url"):
        yield "webhook.url"


def _changed(old: Config, new: Config, *path: str) -> bool:
    return not _strings_at(new, *path) <= _strings_at(old, *path)


def _strings_at(table: Config, *wanted: str) -> set[str]:
    return {holder[key] for path, holder, key in strings_in(table) if path == wanted}


def _pages(table: Config) -> set[str]:
    return _strings_at(table, "url") | _strings_at(table, "urls")


def _methods(table: Config) -> set[str]:
    return {each.strip().upper() for each in _strings_at(table, "method")}


def _proxies(table: Config) -> set[str]:
    """Switching on one that was listed counts as a change."""
    proxy: Any = table.get("proxy")
    off = isinstance(proxy, dict) and value_of(proxy, "enabled") is False
    return set() if off else _strings_at(table, "proxy", "urls")
