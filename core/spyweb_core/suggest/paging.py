"""Finds the link to a list's next page."""

import re

from selectolax.lexbor import LexborNode

from spyweb_core.suggest.tree import Element, Tree
from spyweb_core.suggest.vocabulary import words_of

_NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: page| results| \d+)?|older(?: posts| entries)?|weiter"
    r"|(?:zur )?nächsten?(?: seite)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao]|volgende"
    r"|successiv[ao]|nästa|następna|далее|следующая|次へ|下一页|다음)\W*",
    re.IGNORECASE,
)
_ARROWS = ("›", ">", "→", "»")
# The next chapter of a manual is no further page of this list.
_NUMBERED = re.compile(r"[?&].+=|\d")


def next_page_selector(tree: Tree) -> str | None:
    links = [
        each
        for each in tree.elements
        if each.leads_away and each.size < 30 and len(each.children) < 9
    ]
    links = [each for each in links if _NUMBERED.search(each.get("href"))]
    if any("next" in each.get("rel").lower().split() for each in links):
        return 'a[rel~="next"]'
    if any(_NUMBERED.search(each.attributes.get("href") or "") for each in _head_links(tree)):
        return 'link[rel~="next"]'
    link = next(filter(_says_next, links), None) or next(filter(_is_arrow, links), None)
    return None if link is None else _selector_of(tree, link)


def _head_links(tree: Tree) -> list[LexborNode]:
    return tree.parser.css('link[rel~="next"]')


def _says_next(link: Element) -> bool:
    labels = link.text, link.get("aria-label"), link.get("title")
    classes = link.get("class") + " " + (link.parent.get("class") if link.parent else "")
    return any(map(_NEXT.fullmatch, labels)) or (link.size < 3 and "next" in words_of(classes))


def _is_arrow(link: Element) -> bool:
    return link.size == 1 and link.text in _ARROWS


def _selector_of(tree: Tree, link: Element) -> str | None:
    """Only one that says "next": on page two, a position or a shared class means another link."""
    for name in ("aria-label", "title"):
        if _NEXT.fullmatch(label := link.get(name)) and re.fullmatch(r"[\w ]+", label):
            return f'a[{name}="{label}"]'
    for holder, ending in ((link, ""), (link.parent, " a")):
        for name in holder.classes if holder else ():
            if words_of(name) & {"next", "older"} and re.fullmatch(r"(?a)[A-Za-z][\w-]*", name):
                return f".{name}{ending}"
    words = max(re.findall(r"[\w ]+", link.text), key=len, default=link.text).strip()
    selector = f'a:lexbor-contains("{words}")'
    found = tree.select(selector)
    return selector if found and found[0].get("href") == link.get("href") else None
