"""A scraper's result as plain data, for the database and for `--json`."""

from pathlib import PurePath
from typing import Any

import msgspec
from pydantic import AnyUrl

from spyweb_core.errors import SpywebError


def as_builtins(result: Any) -> Any:
    named = result._asdict() if hasattr(result, "_asdict") else result
    if isinstance(named, dict):  # Its own fields keep their order.
        return {str(name): _in_fixed_order(value) for name, value in named.items()}
    return _in_fixed_order(named)


def _in_fixed_order(value: Any) -> Any:
    """A set's order differs from run to run, and must not make an item new."""
    return msgspec.to_builtins(value, str_keys=True, enc_hook=_unknown, order="deterministic")


def _unknown(value: Any) -> Any:
    if isinstance(value, str):  # Such as the strings of lxml and Beautiful Soup.
        return str.__str__(value)
    if isinstance(value, PurePath | AnyUrl):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise SpywebError(
        f"cannot keep a value of type {type(value).__name__}; "
        "use text, numbers, dates, lists, dicts or dataclasses"
    )
