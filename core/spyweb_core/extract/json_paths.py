"""JSONPath, with a short cut for the plain paths that most fields are."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from spyweb_core.errors import ExtractionError
from spyweb_core.extract.limits import MAX_ITEMS, MAX_JSON_DEPTH

# Wider than JSONPath's own names, so that `dc:title` and `@id` need no quotes.
_KEY = r"[\w@$#-][\w@$#:-]*"
_PLAIN = re.compile(rf"\$(?:\.{_KEY}|\[\d{{1,9}}\])*(?P<each>\[\*\])?")
_STEP = re.compile(rf"(?<=[.\[]){_KEY}")
_ENDS_IN_A_NAME = re.compile(r"""(?:^\$|\.[^.*\[\]]+|\[(['"])[^'"]*\1\])$""")


def check_selector(selector: str) -> None:
    finder(selector)


@lru_cache(maxsize=4096)
def finder(selector: str) -> Callable[[Any], list[Any]]:
    """A function from a value to the path's matches in it."""
    path = _from_the_root(selector.strip())
    if plain := _PLAIN.fullmatch(path):
        return partial(_each_of if plain["each"] else _follow, _STEP.findall(path))
    return _by_library(selector, path)


def ends_in_a_name(selector: str) -> bool:
    return _ENDS_IN_A_NAME.search(selector.strip()) is not None


def _from_the_root(path: str) -> str:
    if path == "$" or path.startswith(("$.", "$[")):
        return path
    if path.startswith(("@.", "@[")):
        return "$" + path[1:]
    return ("$" if path.startswith((".", "[")) else "$.") + path


def _follow(keys: list[str], value: Any) -> list[Any]:
    for key in keys:
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return []
    return [value]


def _each_of(keys: list[str], value: Any) -> list[Any]:
    found = next(iter(_follow(keys, value)), None)
    if isinstance(found, dict):
        return list(found.values())
    return found if isinstance(found, list) else []


def _by_library(selector: str, path: str) -> Callable[[Any], list[Any]]:
    import jsonpath

    environment = jsonpath.JSONPathEnvironment()
    environment.max_recursion_depth = MAX_JSON_DEPTH + 1
    try:
        compiled = environment.compile(path)
    except (jsonpath.JSONPathError, re.error, ValueError, OverflowError, RecursionError) as error:
        cause = error.args[0] if error.args else "bad syntax"
        raise ExtractionError(f"'{selector}' is not a valid JSONPath: {cause}") from None

    def find(value: Any) -> list[Any]:
        # The library would take a string for a document of its own.
        if not isinstance(value, dict | list):
            return []
        try:
            return [match.obj for match in islice(compiled.finditer(value), MAX_ITEMS + 1)]
        except (jsonpath.JSONPathError, TypeError) as error:
            raise ExtractionError(f"'{selector}' failed on this page: {error.args[0]}") from None

    return find
