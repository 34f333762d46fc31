"""Kinds of value that many config keys share."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _in_lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, AfterValidator(_not_blank)]
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Number = Annotated[float, BeforeValidator(_not_boolean)]
ANY_CASE = BeforeValidator(_in_lower_case)
# Lets a list of one be written without its brackets.
ONE_OR_MANY = BeforeValidator(_listed)
