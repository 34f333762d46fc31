"""string.pack, unpack and packsize, borrowed from the Lua 5.4 that lupa also ships."""

import re
from functools import cache
from typing import Any

from lupa import lua54  # type: ignore[import-untyped, unused-ignore]

from .errors import LuaError

_MAX_PADDING = 16 * 1024 * 1024
# Luau fixes the sizes that Lua 5.4 takes from the platform.
_SIZES = {b"j": b"i4", b"J": b"I4", b"T": b"I4", b"s": b"s4", b"l": b"i8", b"L": b"I8"}
_PLATFORM_SIZED = re.compile(rb"[jJTlL]|s(?!\d)")


def call_packer(name: bytes, layout: bytes, *arguments: Any) -> tuple[Any, ...]:
    if not all(isinstance(argument, (bytes, int, float)) for argument in arguments):
        raise LuaError(f"string.{name.decode()} takes only strings and numbers")
    # This state has no memory cap, and "c2000000000" would pad to that size.
    if sum(map(int, re.findall(rb"\d+", layout))) > _MAX_PADDING:
        raise LuaError("the sizes in the format are too large")
    layout = _PLATFORM_SIZED.sub(lambda match: _SIZES[match[0]], layout)
    succeeded, *results = _packer()(name, layout, *arguments)
    if not succeeded:
        raise LuaError(results[0].decode(errors="replace"))
    return tuple(results)


@cache
def _packer() -> Any:
    return lua54.LuaRuntime(encoding=None).compile("return pcall(string[...], select(2, ...))")
