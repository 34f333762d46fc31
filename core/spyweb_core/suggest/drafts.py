"""What the builder proposes: the keys of a job that say what to read."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from spyweb_core.job import Event

Kind = Literal["list", "element", "feed", "json", "product", "text"]
# A list that scores less is unlikely to be what its page is about.
CREDIBLE = 25.0


@dataclass
class DraftField:
    name: str
    selector: str
    att: str = "text"
    type: Literal["text", "number", "date", "image"] = "text"

    def as_config(self) -> str | dict[str, str]:
        """In the short form, where that can say it."""
        if self.type == "text":
            return f"{self.name}:{self.selector}" + ("" if self.att == "text" else f"@{self.att}")
        att = {} if self.att == "text" else {"att": self.att}
        return {"name": self.name, "selector": self.selector, **att, "type": self.type}


@dataclass
class Suggestion:
    kind: Kind
    # None where the page has yet to be read, as for a feed that it links to.
    count: int | None = None
    # The titles of the first items.
    examples: list[str] = field(default_factory=list)
    selector: str = ""
    fields: list[DraftField] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    alert_on: list[Event] = field(default_factory=lambda: ["new"])
    # Set if it reads another address than the page's.
    url: str | None = None

    def __post_init__(self) -> None:
        if self.kind == "text":
            self.alert_on = ["changed"]
        # Whoever watches a price, or one thing, is waiting for it to change.
        priced = any(each.type == "number" for each in self.fields)
        if self.kind == "product" or (self.key and (priced or self.count == 1)):
            self.alert_on = ["new", "changed"]

    def as_config(self) -> dict[str, Any]:
        keys = {
            "source": self.kind if self.kind in ("feed", "product", "text") else None,
            "selector": self.selector,
            "fields": [each.as_config() for each in self.fields],
            "key": self.key,
            "alert_on": self.alert_on if self.key and self.alert_on != ["new"] else None,
        }
        return {name: value for name, value in keys.items() if value}


@dataclass
class Findings:
    suggestions: list[Suggestion]
    title: str = ""
    is_html: bool = False
    next_page: str | None = None
    # The score of its best list, and the length of its text.
    merit: float = 0.0
    text_size: int = 0
    has_scripts: bool = False
    # It has an empty element that a script is likely to fill, or hardly any text.
    looks_unfinished: bool = False


def unused_name(label: str, taken: list[str]) -> str:
    """`Unit price` gives `unit_price`, or `unit_price_2` if that is taken."""
    name = "_".join(re.findall(r"[^\W_]+", label.lower()))[:30].strip("_") or "text"
    names = (name if n == 1 else f"{name}_{n}" for n in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)
