"""Finds the lists of a page, and ranks them by how much they look like its content."""

import heapq
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from spyweb_core.suggest.roles import Outline, Role, likeness
from spyweb_core.suggest.slots import Slot, best_title, sample_of, slots_of
from spyweb_core.suggest.tree import HEADINGS, Element
from spyweb_core.suggest.values import date_of, image_of, price_of

# Only this many get a close look, which keeps the cost linear in the page.
_EXAMINED = 60
# In characters: more text than this makes an item no better, and what its parts count for.
_FULL_ITEM, _IMAGE, _PRICE, _DATE = 200, 50, 90, 50
_TAG_MERIT = {
    "article": 1.3,
    "li": 1.1,
    "tr": 1.1,
    "dt": 1.1,
    "a": 0.9,
    "p": 0.5,
    "dd": 0.3,
    "pre": 0.2,
}
_INLINE = frozenset(("a", "span", "b", "i", "em", "strong", "tt", "cite"))
_PART_OF_A_ROLE, _ABOVE_THE_HEADING = 0.7, 0.25
_RELEASE = re.compile(r"^(?:version |release |v)\d+\.\d|\d{4}-\d\d-\d\d", re.IGNORECASE)
_FACET = re.compile(r".{1,40}\((?:\d{1,3}|\d+[,.]\d{3})\)")
_NEVER_ITEMS = frozenset(("br", "hr", "label", "button", "input", "tbody", "thead", "th", "code"))


@dataclass(eq=False)
class Listing:
    items: list[Element]
    title: Slot | None
    score: float
    # Its items have headings, prices or pictures, as the parts of another item seldom do.
    stands_alone: bool = False


def ranked_lists(outline: Outline) -> list[Listing]:
    """The best first, and each list once, though a row and the card inside it both repeat."""
    runs = (run for role in outline.roles for run in _runs(role))
    promising = heapq.nlargest(_EXAMINED, runs, key=lambda run: _promise(outline, run))
    listings = settled(outline, [examine(outline, run) for run in promising])
    start = next((each.number for each in outline.tree.elements if each.tag == "h1"), 0)
    for listing in listings:
        listing.score *= fmean(outline.prominence[item.number] for item in listing.items)
        listing.score *= _ABOVE_THE_HEADING if listing.items[-1].end <= start else 1.0
    distinct: list[Listing] = []
    for listing in sorted(listings, key=lambda each: -each.score):
        if not any(_same_list(listing, other) for other in distinct):
            distinct.append(listing)
    return distinct


def settled(outline: Outline, listings: list[Listing]) -> list[Listing]:
    """Those that have titles, with their scores weighed against each other."""
    listings = [each for each in listings if each.title and len(each.items) > 1]
    _demote_nested(outline, listings)
    _demote_wrappers(listings)
    return listings


def _runs(role: Role) -> Iterator[Role]:
    """A role as a whole, and its longest run of siblings, in case the rest is another list."""
    if len(role) < 2 or role[0].tag in _NEVER_ITEMS:
        return
    by_parent: dict[Element | None, Role] = defaultdict(list)
    for element in role:
        by_parent[element.parent].append(element)
    longest = max(by_parent.values(), key=len)
    if role[0].tag == "td" and len(longest) == 1:
        return  # A column of a table, whose rows are the items.
    yield role
    if 2 < len(longest) < len(role):
        yield longest


def _promise(outline: Outline, run: Role) -> float:
    def worth(item: Element) -> float:
        bulk = min(_extent(outline, item), _FULL_ITEM) + _IMAGE * outline.tree.has(item, "img")
        return bulk * outline.prominence[item.number] * (1 if outline.tree.has(item, "a") else 0.4)

    return fmean(map(worth, sample_of(run))) * _count_merit(len(run))


def _count_merit(count: int) -> float:
    return float(count**0.7) * (0.4 if count < 3 else 1)


def examine(outline: Outline, run: Role) -> Listing:
    """Scores the run wherever on the page it stands, and leaves out its headers and spacers."""
    sample = sample_of(run)
    slots = slots_of(outline, sample)
    title, merit = best_title(slots, len(sample))
    if title is None:
        return Listing(run, None, 0.0)
    items, sample = _titled(outline, run, title), list(title.column)
    details = fmean(_details(outline, item) for item in sample)
    bulk = fmean(min(_extent(outline, item), _FULL_ITEM) for item in sample)
    score = _count_merit(len(items)) * (bulk + details) * min(merit, 1.4) * likeness(sample)
    score *= _TAG_MERIT.get(run[0].tag, 1.0) * _standing(sample) * _wholeness(title, slots)
    score *= 1.0 if details else 1 - 0.75 * fmean(map(_is_facet, sample))
    score *= 1.0 if run is outline.peers(run[0]) else _PART_OF_A_ROLE
    return Listing(items, title, score, stands_alone=title.is_heading or details >= _IMAGE / 2)


def _titled(outline: Outline, run: Role, title: Slot) -> Role:
    """Those with the title, or built like them and with a link of another class in its place."""
    parts = [each.number for each in outline.roles[title.role] if each.size]
    usual = title.example[0].shape

    def has_title(item: Element) -> bool:
        if title.is_linked and item.linked and item.shape & usual == usual:
            return True
        return bisect_left(parts, item.number) < bisect_left(parts, item.end)

    return list(filter(has_title, run))


def _details(outline: Outline, item: Element) -> int:
    finders = (image_of, _IMAGE), (price_of, _PRICE), (date_of, _DATE)
    return sum(worth for find, worth in finders if find(outline.tree, item))


def _extent(outline: Outline, item: Element) -> int:
    """A term goes on in its definition, and a post or release with no wrapper after its heading."""
    heads = item.tag in HEADINGS and (item.linked or _RELEASE.search(item.text))
    elements, last = outline.tree.elements, item
    while (heads or item.tag == "dt") and last.end < len(elements):
        following = elements[last.end]
        ends = following.parent is not item.parent or following.tag == item.tag
        is_section = item.tag != "dt" and following.linked > following.size / 2
        if ends or is_section or following.offset - item.offset > _FULL_ITEM:
            break
        last = following
    return last.offset + last.size - item.offset


def _is_facet(item: Element) -> bool:
    """As in `Leeds (12)`."""
    if item.tag == "a" and item.parent and len(item.parent.children) <= 2:
        item = item.parent
    return item.is_brief(50) and _FACET.fullmatch(item.text) is not None


def _standing(items: Role) -> float:
    """Running text is no list, and nor are the links in it."""
    if items[0].tag == "p":
        return max(0.1, fmean(each.linked > 0 for each in items))
    if items[0].tag not in _INLINE:
        return 1.0
    parents = [item.parent for item in items if item.parent]
    in_prose = fmean(
        each.tag in ("p", "dd", "li") and each.linked < each.size / 2 for each in parents
    )
    return 1 - 0.8 * in_prose


def _wholeness(title: Slot, slots: list[Slot]) -> float:
    """A heading over several links is a section, whose links are the items."""
    if any(slot.repeats >= 2.5 and slot.is_heading and slot.is_linked for slot in slots):
        return 0.2
    if title.is_linked:
        return 1.0
    linked = fmean(each.linked / max(each.size, 1) for each in title.column)
    repeated = any(slot.repeats >= 2 and slot.is_linked for slot in slots)
    sections = any(slot.repeats >= 2 and slot.is_heading for slot in slots)
    return 0.2 if sections or (repeated and linked > 0.25) else 1.0


def _demote_nested(outline: Outline, listings: list[Listing]) -> None:
    """The tags of a post and the sections of a chapter are parts of another list's items."""
    owners: set[Element] = set()
    for listing in listings:
        if listing.title and listing.title.is_linked and listing.title.repeats < 1.3:
            owners.update(listing.items if len(listing.items) >= 3 else ())
    owners.update(_definitions(outline, owners))
    for listing in listings:
        outers = (each for each in islice(listing.items[0].lineage(), 1, 12) if each in owners)
        depth = sum(len(outline.peers(each)) < 0.8 * len(listing.items) for each in outers)
        if depth and not listing.stands_alone:
            listing.score *= 0.6 * 0.5**depth


def _demote_wrappers(listings: list[Listing]) -> None:
    """Of two lists with the same titles, the shorter has several items in each of its own."""
    longest: Counter[int] = Counter()
    titled = [(each, each.title) for each in listings if each.title]
    for listing, title in titled:
        if title.example[0] is not title.example[1]:
            longest[title.role] = max(longest[title.role], len(listing.items))
    for listing, title in titled:
        if title.repeats > 1 and len(listing.items) < longest[title.role]:
            listing.score *= 0.5


def _definitions(outline: Outline, terms: Iterable[Element]) -> list[Element]:
    following = (
        outline.tree.elements[each.end : each.end + 1] for each in terms if each.tag == "dt"
    )
    return [each[0] for each in following if each and each[0].tag == "dd"]


def _same_list(one: Listing, other: Listing) -> bool:
    first, second = one.items[0], other.items[0]
    if one.title and other.title and one.title.role == other.title.role:
        return True
    similar_count = 0.7 < len(one.items) / len(other.items) < 1.4
    return similar_count and (first.holds(second) or second.holds(first))
