"""How likely each part of a page is to be its content, and not the site around it."""

import re
from itertools import islice

from spyweb_core.suggest.tree import HEADINGS, Element, Tree
from spyweb_core.suggest.vocabulary import is_utility, words_of

_CHROME_TAGS = frozenset(("nav", "header", "footer", "aside", "dialog", "menu"))
_CHROME_ROLES = frozenset(
    ("navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "tablist", "dialog")
)
_CHROME_NAME = re.compile(
    r"(?:sub|top|main|side|mega|site|left|right)?(?:nav|menu)(?:bar|igation|header|footer|list)?s?"
    r"|\w*(?:sidebar|footer)\w*|header|masthead|topbar|toolbar|side|aside|breadcrumbs?|pagination"
    r"|pager|paging|filters?|facets?|refinements?|dropdown|cookies?|consent|modal|social|share"
    r"|related|recommended|recommendations|popular|trending|languages?|tagcloud|ads?|promos?"
)
_CHROME_WHOLE_NAMES = frozenset(("bottom", "foot", "head", "banner"))
_ASIDE_NAMES = frozenset(("carousel", "slider", "swiper", "widget", "tags", "categories", "tabs"))
_SIDEWAYS = frozenset(("overflow-x-scroll", "snap-x"))
_ASIDE_HEADING = re.compile(
    r"(?:\w+ ){0,6}also (?:viewed|bought|like|liked)|(?:related|similar|recommended|sponsored)\b"
    r"|recently viewed|most (?:read|popular)|see also|archives$|filter by|why (?:work|join|choose)"
    r"|(?:our )?(?:benefits|perks)\b|our values|testimonials",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
CHROME, ASIDE = 0.12, 0.5


def prominences(tree: Tree) -> list[float]:
    """From 0 to 1, by element number."""
    mains = [each for each in tree.elements if _is_main(each) and each.size]
    titles = [each for each in tree.elements if each.tag == "h1"][:1]
    landmarks = {holder for each in mains[:1] + titles for holder in each.lineage()}
    weights = [ASIDE if mains else 1.0]
    for element in tree.elements[1:]:
        assert element.parent is not None
        inherited = weights[element.parent.number]
        own = _own_weight(element, tree.body, holds_landmark=element in landmarks)
        weights.append(1.0 if _is_main(element) else min(inherited, own))
    return weights


def is_hidden(element: Element) -> bool:
    return "hidden" in element.attributes or bool(_HIDDEN_STYLE.search(element.get("style")))


def _is_modifier(name: str) -> bool:
    return is_utility(name) or name.startswith(("has-", "no-", "with-", "without-"))


def _is_main(element: Element) -> bool:
    return element.tag == "main" or element.get("role") == "main"


def _own_weight(element: Element, body: Element, *, holds_landmark: bool) -> float:
    if element.tag in _CHROME_TAGS or element.get("role") in _CHROME_ROLES:
        return CHROME
    if not holds_landmark and _is_headed_as_aside(element, body):
        return CHROME
    if not element.attributes or not element.children:
        return 1.0
    # A wrapper of the content may be named after what stands beside it, as in `with-sidebar`.
    if holds_landmark or element.size - element.linked > 0.6 * (body.size - body.linked) > 100:
        return 1.0
    names = [each for each in [*element.classes, element.get("id")] if not _is_modifier(each)]
    words = words_of(" ".join(names))
    if any(map(_CHROME_NAME.fullmatch, words)) or not _CHROME_WHOLE_NAMES.isdisjoint(names):
        return CHROME
    slides = not _SIDEWAYS.isdisjoint(element.classes)
    return ASIDE if words & _ASIDE_NAMES or slides or is_hidden(element) else 1.0


def _is_headed_as_aside(element: Element, body: Element) -> bool:
    """It opens with a heading such as "You may also like", which is no item's title."""
    if len(element.children) < 2 or element.size > 0.9 * body.size:
        return False
    first = element.children[0]
    while first.tag not in HEADINGS and first.children and first.is_brief(60):
        first = first.children[0]
    if not (first.tag in HEADINGS and first.is_brief(60) and _ASIDE_HEADING.match(first.text)):
        return False
    linked = first.linked or any(each.is_link for each in first.lineage())
    return not linked and not any(map(_has_twins, islice(element.lineage(), 3)))


def _has_twins(element: Element) -> bool:
    siblings = element.parent.children[:50] if element.parent else []
    return sum((each.tag, each.shape) == (element.tag, element.shape) for each in siblings) > 2
