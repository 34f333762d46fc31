"""Searches an HTML tree for several selectors in one walk.

The tree of a large page does not fit the processor's cache, and each walk then waits for memory.
Lexbor does not say which selector of a list a node matched, but its tag and classes mostly do.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from spyweb_core.errors import ExtractionError
from spyweb_core.selectors import through_implied_tbody

_BRACKETED = re.compile(r"""\[(?:[^\]"']|"[^"]*"|'[^']*')*\]|\([^()"']*\)""")
_PLAIN = re.compile(r"[\w\s.#:>+~-]+", re.ASCII)


class _Outline(NamedTuple):
    """What a node must have to match a selector, in lower case."""

    tag: str
    classes: frozenset[str]


def matches(scope: LexborNode, selector: str) -> list[LexborNode]:
    try:
        return scope.css(through_implied_tbody(selector))
    except SelectolaxError:
        raise ExtractionError(f"'{selector}' is not a valid CSS selector") from None


def matches_of_many(scope: LexborNode, selectors: tuple[str, ...]) -> dict[str, list[LexborNode]]:
    """As `matches` gives them, for those of the selectors whose matches can be told apart."""
    outlines = _distinct_outlines(selectors)
    try:
        nodes = scope.css(", ".join(map(through_implied_tbody, outlines))) if outlines else []
    except SelectolaxError:
        return {}
    found: dict[str, list[LexborNode]] = {selector: [] for selector in outlines}
    lists: dict[tuple[int, str | None], list[LexborNode]] = {}
    needs_classes = any(outline.classes for outline in outlines.values())
    for node in nodes:
        kind = node.tag_id, node.attrs.get("class") if needs_classes else None
        if kind not in lists:
            lists[kind] = _list_for(node, outlines, found)
        lists[kind].append(node)
    return found


def _list_for(
    node: LexborNode, outlines: dict[str, _Outline], found: dict[str, list[LexborNode]]
) -> list[LexborNode]:
    """If several selectors may have matched the node, they are all dropped from `found`."""
    tag, classes = (node.tag or "").lower(), set((node.attrs.get("class") or "").lower().split())
    possible = [
        selector
        for selector, outline in outlines.items()
        if outline.tag in ("", tag) and outline.classes <= classes
    ]
    if len(possible) == 1:
        return found.get(possible[0], [])
    for selector in possible or outlines:
        found.pop(selector, None)
    return []


@lru_cache(maxsize=1024)
def _distinct_outlines(selectors: tuple[str, ...]) -> dict[str, _Outline]:
    """Empty unless there are several."""
    outlines = {selector: outline for selector in selectors if (outline := _outline(selector))}
    sharers = Counter(outlines.values())
    distinct = {selector: each for selector, each in outlines.items() if sharers[each] == 1}
    return distinct if len(distinct) > 1 else {}


def _outline(selector: str) -> _Outline | None:
    bare = _BRACKETED.sub(":", selector.strip().lower())
    if not selector.isascii() or "\\" in selector or not _PLAIN.fullmatch(bare):
        return None
    subject = re.split(r"[\s>+~]", bare)[-1]
    tag, classes = re.split(r"[.#:]", subject)[0], re.findall(r"\.([\w-]+)", subject)
    return _Outline(tag, frozenset(classes)) if tag or classes else None
