"""A field of a job: where its value is read from, and how."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from spyweb_core.config_types import ANY_CASE, Text
from spyweb_core.selectors import split_attribute

Source = Annotated[Literal["auto", "feed", "product", "text"], ANY_CASE]
Decimal = Literal[".", ","]


def _expand_shorthand(value: Any) -> Any:
    """Turn `name:selector@attribute` into the table form of a field."""
    if not isinstance(value, str):
        return _checked_table(value)
    name, colon, rest = value.partition(":")
    if not colon:
        return {"name": name, "selector": None}
    if not rest.strip():
        raise ValueError(f'needs a selector after the colon, as in "{name}:h2"')
    selector, att = split_attribute(rest)
    return {"name": name, "selector": selector, "att": att}


def _checked_table(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError('must be text such as "title:h2", or a table with name and selector')
    if not str(value.get("selector", "")).strip():
        raise ValueError('needs a selector, as in { name = "title", selector = "h2" }')
    return value


def _attribute(text: str) -> str:
    return "text" if text.strip().lower() in ("", "text") else text.strip()


@dataclass(frozen=True)
class Field:
    name: Annotated[Text, AfterValidator(str.strip)]
    # Empty means the item itself. None is a bare name, which only a script can fill.
    selector: str | None
    att: Annotated[str, AfterValidator(_attribute)] = "text"
    type: Annotated[Literal["text", "number", "date", "image"], ANY_CASE] = "text"
    regex: str | None = None
    decimal: Decimal | None = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, ANY_CASE] = None

    @property
    def source(self) -> tuple[str | None, ...]:
        """Two fields with one source read the same value, whatever their names."""
        return self.selector, self.att, self.type, self.regex, self.decimal, self.date_order


Fields = list[Annotated[Field, BeforeValidator(_expand_shorthand)]]
