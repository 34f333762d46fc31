"""The places that a list's items have in common, and which of them is the title."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from random import Random
from statistics import fmean

from spyweb_core.suggest.roles import Outline, usual_shape
from spyweb_core.suggest.tree import HEADINGS, Element
from spyweb_core.suggest.values import DATE, PRICE
from spyweb_core.suggest.vocabulary import words_of

SAMPLE_SIZE = 24
_TITLE_WORDS = frozenset(("title", "name", "headline", "heading", "subject"))
_OTHER_WORDS = frozenset(("author", "user", "brand", "vendor", "company", "category", "button"))
_CONTAINERS = frozenset(("tr", "table", "tbody", "ul", "ol", "dl"))
_EMPHASIS = frozenset(("b", "code", "em", "i", "mark", "strong", "tt", "var"))
_LETTER = re.compile(r"[^\W\d_]")

# For each item that has it: the element that a field is read from.
Column = dict[Element, Element]


@dataclass(eq=False)
class Slot:
    role: int
    # Which of an item's elements of that role it is, from 1.
    ordinal: int
    column: Column = field(default_factory=dict)
    # How many elements of its role an item has.
    repeats: float = 1.0

    @cached_property
    def texts(self) -> list[str]:
        return [element.text for element in self.column.values() if _is_readable(element)]

    @cached_property
    def example(self) -> tuple[Element, Element]:
        """An item and its element, of the usual build: the first is often a header."""
        usual = usual_shape(list(self.column.values()))
        return next(pair for pair in self.column.items() if pair[1].shape == usual)

    @cached_property
    def linked_share(self) -> float:
        return fmean(starmap(_is_linked, self.column.items()))

    @cached_property
    def near(self) -> list[Element]:
        """The example, and what wraps it with little else."""
        item, element = self.example
        return [each for each in element.lineage(item) if each.size <= 2 * element.size + 10][:4]

    @property
    def is_heading(self) -> bool:
        return any(each.tag in HEADINGS for each in self.near)

    @property
    def is_linked(self) -> bool:
        return self.linked_share > 0.7


def _is_readable(element: Element) -> bool:
    return element.size < 1000 and element.end - element.number < 100


def _is_linked(item: Element, element: Element) -> bool:
    whole = element.linked >= 0.9 * element.size > 0
    return whole or any(each.leads_away for each in element.lineage(item))


def sample_of(items: list[Element]) -> list[Element]:
    """The first, and a fixed random choice: an even stride could meet only every second row."""
    if len(items) <= SAMPLE_SIZE:
        return items
    places = sorted(Random(0).sample(range(1, len(items)), SAMPLE_SIZE - 1))
    return [items[place] for place in (0, *places)]


def slots_of(outline: Outline, sample: list[Element]) -> list[Slot]:
    slots: dict[tuple[int, int], Slot] = {}
    totals: Counter[int] = Counter()
    for item in sample:
        seen: Counter[int] = Counter()
        for element in outline.tree.inside(item):
            role = outline.role_of[element.number]
            seen[role] += 1
            if seen[role] <= 4:
                place = role, seen[role]
                slots.setdefault(place, Slot(*place)).column[item] = element
        totals.update(seen)
    for slot in slots.values():
        slot.repeats = totals[slot.role] / len(slots[slot.role, 1].column)
    return [slot for slot in slots.values() if len(slot.column) >= 0.3 * len(sample)]


def best_title(slots: list[Slot], sample_size: int) -> tuple[Slot | None, float]:
    """The slot, and its merit: about 1 for a link with a name of its own in every item."""
    merits = {slot: _title_merit(slot) * (len(slot.column) / sample_size) ** 0.7 for slot in slots}
    best = max(merits, key=merits.__getitem__, default=None)
    return (best, merits[best]) if best and merits[best] else (None, 0.0)


def _title_merit(slot: Slot) -> float:
    texts = [text for text in slot.texts if text]
    if not texts or _is_container(slot.example[1]):
        return 0.0
    length = fmean(map(len, texts))
    lead = fmean(element.offset - item.offset for item, element in slot.column.items())
    variety = len(set(texts)) / len(slot.column)
    fit = min(1.0, (length / 10) ** 0.7, (120 / length) ** 0.7)
    wordy = fmean(map(_is_wordy, texts))
    if slot.is_heading and not PRICE.search(texts[0]):
        fit, wordy = max(fit, 0.8), 1.0  # A version or a date can head an item.
    return (
        _markup_merit(slot) * variety * fit * (0.3 + 0.7 * wordy) / slot.repeats / (1 + lead / 120)
    )


def _is_container(element: Element) -> bool:
    filling = (each for each in element.children if each.size == element.size)
    return any(each.tag in _CONTAINERS for each in (element, *filling))


def _is_wordy(text: str) -> bool:
    figure = len(text) < 30 and (PRICE.search(text) or DATE.fullmatch(text))
    return not figure and _LETTER.search(text) is not None


def _markup_merit(slot: Slot) -> float:
    item, element = slot.example
    words = {
        word
        for each in slot.near
        if each is not item or each is element
        for word in words_of(f"{each.get('class')} {each.get('itemprop')}")
    }
    merit = 0.3 + 0.7 * slot.linked_share
    if slot.is_heading:
        merit *= 1.7
    elif words & _TITLE_WORDS:
        merit *= 1.4
    if words & _OTHER_WORDS:
        merit *= 0.6
    if _wraps_several_texts(element):
        merit *= 0.4
    if element.tag == "a" or element.tag in HEADINGS:
        merit *= 1.2
    return merit


def _wraps_several_texts(element: Element) -> bool:
    """As a link around a whole card does."""
    while len(parts := [each for each in element.children if each.size > 2]) == 1:
        element = parts[0]
    return sum(each.tag not in _EMPHASIS for each in parts) > 1
