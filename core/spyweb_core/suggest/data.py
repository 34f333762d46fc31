"""Suggestions for JSON and XML, whose lists and values have names already."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from spyweb_core.suggest.drafts import DraftField, Suggestion, unused_name
from spyweb_core.suggest.vocabulary import words_of

_MAX_DEPTH, _MAX_FIELDS, _SAMPLE = 8, 8, 200
# Our name for a field, and the keys that it goes by, the likeliest first.
_USUAL_KEYS = {
    "title": ("title", "name", "headline", "full_name", "label", "subject", "text"),
    "link": ("html_url", "absolute_url", "link", "url", "permalink", "href"),
    "price": ("price", "current_price", "amount", "cost"),
    "image": ("image", "image_url", "thumbnail", "img", "picture"),
    "date": ("date", "published_at", "published", "created_at", "created"),
    "id": ("id", "uuid", "guid", "sku", "key", "slug", "_id", "objectid"),
}
_Path = tuple[str | int, ...]
_Values = dict[_Path, list[Any]]


def json_suggestions(document: Any) -> list[Suggestion]:
    lists = [_describe(path, items) for path, items in islice(_lists_in(document), 200)]
    ranked = sorted((each for each in lists if each.fields), key=_merit, reverse=True)
    whole = _describe("$", [document])
    return [*ranked, whole] if isinstance(document, dict) and whole.fields else ranked


def xml_suggestions(text: str) -> list[Suggestion]:
    # Imported on first use: most projects watch no XML.
    from spyweb_core.extract.xml import XmlDocument

    lists: dict[str, list[Any]] = defaultdict(list)
    for node in XmlDocument(text, "").select("*"):
        leaves = (each for each in node if isinstance(each.tag, str) and not len(each))
        if values := {_xml_name(each.tag): (each.text or "").strip() for each in leaves}:
            lists[_xml_name(node.tag)].append(values)
    described = (_describe(*each, lambda path: str(path[0])) for each in islice(lists.items(), 200))
    found = (replace(each, kind="list") for each in described if each.fields)
    return sorted(found, key=_merit, reverse=True)


def _xml_name(tag: Any) -> str:
    return str(tag).rpartition("}")[2].replace(".", "\\.")


def _json_path(path: _Path) -> str:
    return "$" + "".join(map(_step, path))


def _merit(suggestion: Suggestion) -> float:
    known = sum(field.name in _USUAL_KEYS for field in suggestion.fields)
    nesting = suggestion.selector.count("*") or 1
    return float((suggestion.count or 0) ** 0.5 * (len(suggestion.fields) + 2 * known) / nesting**2)


def _lists_in(document: Any) -> Iterator[tuple[str, list[Any]]]:
    """The outermost first. The lists at one path in many objects count as one."""
    queue = deque([("$", [document], 0)])
    while queue:
        path, values, depth = queue.popleft()
        members: dict[str, list[Any]] = defaultdict(list)
        for value in values:
            if isinstance(value, list) or _is_map(value):
                members["[*]"] += value.values() if isinstance(value, dict) else value
            elif isinstance(value, dict):
                for key, member in value.items():
                    members[_step(key)].append(member)
        if members.get("[*]"):
            yield f"{path}[*]", members["[*]"]
        if depth < _MAX_DEPTH:
            queue += [(path + step, each, depth + 1) for step, each in members.items()]


def _is_map(value: Any) -> bool:
    """Objects with the same keys, filed under their ids."""
    members = list(islice(value.values(), 5)) if isinstance(value, dict) else []
    objects = all(isinstance(each, dict) and each for each in members)
    return len(members) >= 3 and objects and len({frozenset(each) for each in members}) == 1


def _step(key: str | int) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    plain = re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)
    return f".{key}" if plain else f"[{json.dumps(key, ensure_ascii=False)}]"


def _describe(
    selector: str, items: list[Any], written: Callable[[_Path], str] = _json_path
) -> Suggestion:
    sample = items[:_SAMPLE]
    values: _Values = defaultdict(list)
    for item in sample:
        for path, value in islice(_scalars(item, ()), 200):
            values[path].append(value)
    values = {path: each for path, each in values.items() if 2 * len(each) >= len(sample)}
    paths = _named(values)
    fields = [DraftField(name, written(path)) for name, path in paths.items()]
    for field in fields:
        if field.name == "price" and re.search(r"\d", str(values[paths["price"]][0])):
            field.type = "number"
    keys = (name for name in ("id", "link", "title") if name in paths)
    unique = (name for name in keys if len(set(values[paths[name]])) == len(sample))
    examples = [str(each)[:120] for path in islice(paths.values(), 1) for each in values[path][:3]]
    return Suggestion("json", len(items), examples, selector, fields, list(islice(unique, 1)))


def _scalars(value: Any, path: _Path) -> Iterator[tuple[_Path, Any]]:
    if isinstance(value, dict | list):
        members = value.items() if isinstance(value, dict) else enumerate(value[: 1 if path else 8])
        for key, member in members if len(path) < 3 else ():
            yield from _scalars(member, (*path, key))
    elif value not in (None, ""):
        yield path, value


def _named(values: _Values) -> dict[str, _Path]:
    """The usual fields first, then the rest from the outermost in."""
    paths = sorted(values, key=len)
    named = {}
    for name, keys in _USUAL_KEYS.items():
        ranks = {path: rank for path in paths if (rank := _rank(path, keys)) is not None}
        if ranks:
            named[name] = min(ranks, key=ranks.__getitem__)
    for path in paths:
        if path not in named.values() and len(named) < _MAX_FIELDS:
            named[unused_name("_".join(map(str, path)) or "value", list(named))] = path
    return named


def _rank(path: _Path, keys: tuple[str, ...]) -> tuple[int, int] | None:
    """`price.amount` and `node.title` count, but after the item's own keys."""
    names = [words_of(step) for step in path if isinstance(step, str)]
    if len(names) > 1 and names[0] & {"user", "author", "owner", "company", "category", "brand"}:
        return None
    places = (n for n, key in enumerate(keys) if names and words_of(key) == names[-1])
    return next(((len(path), place) for place in places), None)
