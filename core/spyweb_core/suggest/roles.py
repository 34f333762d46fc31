"""Sorts a page's elements into roles: those that one line of the site's template made."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from spyweb_core.suggest.regions import CHROME, prominences
from spyweb_core.suggest.tree import Element, Tree
from spyweb_core.suggest.vocabulary import is_state

Role = list[Element]
_ROWS = frozenset(("li", "tr", "article", "dt"))


class Outline:
    """Elements share a role if their parents do, and their tags and classes agree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.prominence = prominences(tree)
        self.roles: list[Role] = [[tree.body]]
        # By element number: a position in `roles`.
        self.role_of = [0] * len(tree.elements)
        for position, role in enumerate(self.roles):  # The list grows as it is read.
            for element in role:
                self.role_of[element.number] = position
            self.roles += self._roles_below(role)

    def peers(self, element: Element) -> Role:
        return self.roles[self.role_of[element.number]]

    def _roles_below(self, parents: Role) -> list[Role]:
        kinds: dict[tuple[str, bool], Role] = defaultdict(list)
        for parent in parents:
            for child in parent.children:
                kinds[child.tag, self.prominence[child.number] <= CHROME].append(child)
        return [role for kind in kinds.values() for role in self._split(kind, len(parents))]

    def _split(self, elements: Role, parents: int) -> Iterable[Role]:
        if len(elements) == 1:
            return [elements]
        if elements[0].tag in ("td", "th") and not self._is_layout(elements, parents):
            return _by_column(elements)
        return _alike_joined(_by_class(elements, parents))

    def _is_layout(self, cells: Role, rows: int) -> bool:
        """Each cell is a card, or a piece of one long list, and the columns mean nothing."""
        has = self.tree.has
        cards = sum(has(each, "a") and has(each, "img") for each in cells)
        alike = rows < 3 and all(has(each, "a") for each in cells) and likeness(cells) > 0.7
        lists = sum(has(each, "li") for each in cells)
        return alike or lists > 0.9 * len(cells) or cards > 0.7 * len(cells) > 3


def usual_shape(elements: Role) -> int:
    return Counter(element.shape for element in elements).most_common(1)[0][0]


def likeness(elements: Role) -> float:
    """From 0 to 1: how far they are built of the same tags."""
    usual = usual_shape(elements)
    shapes = (each.shape for each in elements)
    return fmean((shape & usual).bit_count() / (shape | usual).bit_count() for shape in shapes)


def _by_column(cells: Role) -> Iterable[Role]:
    columns: dict[int, Role] = defaultdict(list)
    seen: Counter[Element | None] = Counter()
    for cell in cells:
        seen[cell.parent] += 1
        columns[seen[cell.parent]].append(cell)
    return columns.values()


def _by_class(elements: Role, parents: int) -> Iterable[Role]:
    classes = [[name for name in each.classes if not is_state(name)] for each in elements]
    counts = Counter(name for names in classes for name in names)

    def rank(name: str) -> tuple[bool, int, str]:
        # In `cell title` and `cell author`, the class that comes once a parent tells the role.
        return parents >= 3 and 0.7 * parents <= counts[name] <= parents, counts[name], name

    roles: dict[str, Role] = defaultdict(list)
    for element, names in zip(elements, classes, strict=True):
        roles[max(names, key=rank, default="")].append(element)
    return roles.values()


def _alike_joined(roles: Iterable[Role]) -> Iterable[Role]:
    """Rows that are built alike are one list, whatever their classes."""
    joined: dict[int, Role] = defaultdict(list)
    for position, role in enumerate(roles):
        shape = usual_shape(role)
        telling = shape.bit_count() >= (2 if role[0].tag in _ROWS else 5)
        joined[shape if telling else -position - 1] += role
    return [sorted(role, key=lambda element: element.number) for role in joined.values()]
