"""HTML pages, parsed and queried by Lexbor."""

import html
import re
from functools import cached_property, lru_cache
from operator import attrgetter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from spyweb_core.extract.html_depth import check_depth
from spyweb_core.extract.html_search import matches, matches_of_many
from spyweb_core.extract.reader_text import Reader
from spyweb_core.selectors import through_implied_tbody
from spyweb_core.urls import resolve

# Nothing changes the tree, so nothing has to listen for changes.
_UNTOUCHED = LexborDocumentOptions.WO_EVENTS.value
# From this size on, walking the tree for each selector costs more than telling matches apart.
LARGE_PAGE_BYTES = 200_000
_ENTITY = re.compile(r"&#?\w{1,32};")
_ANCESTOR_IDS = [attrgetter("parent." * levels + "mem_id") for levels in range(10)]


@lru_cache(maxsize=4096)
def check_selector(selector: str) -> None:
    HtmlDocument("", "").select(selector)


def unescaped(text: str) -> str:
    """Only entities with their semicolon count, so the `&copy=1` of a link stays."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


class HtmlDocument(Reader):
    def __init__(self, page: str | bytes, url: str, field_selectors: tuple[str, ...] = ()) -> None:
        """Bytes are UTF-8. The selectors are those that `first_in_each` will be asked for."""
        page = page.encode(errors="replace") if isinstance(page, str) else page
        check_depth(page)
        super().__init__(len(page))
        root = LexborHTMLParser(page, options=_UNTOUCHED).root
        assert root is not None  # The parser makes one even for an empty page.
        self._root = root
        self._url = url
        self._is_large = len(page) >= LARGE_PAGE_BYTES
        self._field_selectors = field_selectors if self._is_large else ()
        self._bases: list[LexborNode] | None = None
        self._search: _Search | None = None

    def select(self, selector: str) -> list[LexborNode]:
        found = {}
        if self._is_large and self._bases is None:
            found = matches_of_many(self._root, (selector, "base"))
            self._bases = found.get("base")
        nodes = found[selector] if selector in found else matches(self._root, selector)
        if "," not in through_implied_tbody(selector):
            return nodes
        # Lexbor repeats a node for each part of a selector list that it matches.
        return list({node.mem_id: node for node in nodes}.values())

    def first_in_each(self, items: list[LexborNode], selector: str) -> list[LexborNode | None]:
        if self._search is None or self._search.items is not items:
            self._search = _Search(items, self._field_selectors)
        return self._search.first_in_each(selector)

    def typed_text(self, node: LexborNode, kind: str) -> str:
        if kind == "number":
            return self.number_text(node)
        dated = node.css_first("[datetime]:not(del, ins)")
        return (dated is not None and self.attribute(dated, "datetime")) or self.text(node)

    def raw_text(self, node: LexborNode) -> str:
        return node.text(separator=" ")

    def attribute(self, node: LexborNode, name: str) -> str | None:
        # Lexbor gives None for an attribute that has no value.
        value = node.attrs.get(name, False)
        return None if value is False else str(value or "")

    def link(self, node: LexborNode) -> str | None:
        holder = node.css_first("[href]:not(use)")
        while holder is None and (parent := node.parent) is not None:
            node = parent
            holder = node if node.tag == "a" else None
        return None if holder is None else self.attribute(holder, "href")

    def language(self) -> str | None:
        declared = self._root.css_first('meta[http-equiv="content-language" i]')
        return (
            self.attribute(self._root, "lang")
            or self.attribute(self._root, "xml:lang")
            or (None if declared is None else self.attribute(declared, "content"))
        )

    def base_url(self, node: LexborNode) -> str:
        return self._base_url

    def markup(self, node: LexborNode) -> str:
        return node.html or ""

    @cached_property
    def _base_url(self) -> str:
        bases = self._root.parser.tags("base") if self._bases is None else self._bases
        for base in bases:
            if (href := self.attribute(base, "href")) is not None:
                url = resolve(self._url, href)
                return url if url.startswith(("http://", "https://")) else self._url
        return self._url


class _Search:
    """Lexbor compiles a selector on each call, so one search of all the items, with its matches
    handed to their ancestors, costs a tenth of a search in each item."""

    def __init__(self, items: list[LexborNode], expected: tuple[str, ...]) -> None:
        self.items = items
        self._ids = [item.mem_id for item in items]
        self._scope = _common_ancestor(items[0], items[-1])
        self._level = _lie_evenly_below(items, [self._scope.mem_id] * len(items))
        self._found = matches_of_many(self._scope, expected) if expected else {}

    def first_in_each(self, selector: str) -> list[LexborNode | None]:
        if (nodes := self._found.get(selector)) is None:
            nodes = self._found[selector] = matches(self._scope, selector)
        # Most lists come from a template: items side by side, with one match at one depth in each.
        if self._level and _lie_evenly_below(nodes, self._ids):
            return list(nodes)
        first_below: dict[int, LexborNode] = {}
        for match in nodes:
            node: LexborNode | None = match
            while node is not None and (node_id := node.mem_id) not in first_below:
                first_below[node_id] = match
                node = node.parent
        return list(map(first_below.get, self._ids))


def _lie_evenly_below(nodes: list[LexborNode], holder_ids: list[int]) -> bool:
    """Whether each node is inside its holder, and all by the same few levels."""
    if len(nodes) != len(holder_ids):
        return False
    try:
        for ancestor_id in _ANCESTOR_IDS:
            if ancestor_id(nodes[0]) == holder_ids[0]:
                return list(map(ancestor_id, nodes)) == holder_ids
    except AttributeError:  # A node has fewer ancestors than that.
        pass
    return False


def _common_ancestor(first: LexborNode, last: LexborNode) -> LexborNode:
    """The innermost node that holds both, and so every node between them."""
    holders = set()
    node: LexborNode | None = last
    while node is not None:
        holders.add(node.mem_id)
        node = node.parent
    while first.mem_id not in holders and (parent := first.parent) is not None:
        first = parent
    return first
