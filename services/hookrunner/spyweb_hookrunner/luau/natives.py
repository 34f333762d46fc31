"""The parts of the library that are written in Python. Their Lua callers check the arguments."""

import asyncio
import random
import secrets
import time
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cache
from typing import Any

from .compiler import compile_file, compile_text
from .errors import LuaError
from .packing import call_packer
from .values import Values

FindModule = Callable[[str], tuple[str, bytes] | None]

_MODULE_POLL_SECONDS = 0.01


def natives(
    values: Values, find_module: FindModule, write_line: Callable[[str], None]
) -> dict[str, Callable[..., Any]]:
    # Each VM has its own generator, so that math.randomseed in one job leaves the others alone.
    generator = cache(random.Random)

    def compile_module(name: bytes) -> bytes | None:
        found = find_module(name.decode())
        return None if found is None else compile_file(found[1], found[0])

    return {
        "compile_module": compile_module,
        "compile_text": _or_message(lambda text, name: compile_text(text, name.decode())),
        "json_decode": _or_message(lambda text: values.from_json(text.removeprefix(BOM_UTF8))),
        "json_encode": values.to_json,
        "packer": call_packer,
        "pause": lambda: asyncio.sleep(_MODULE_POLL_SECONDS),
        "random": lambda: generator().random(),
        "random_seed": lambda seed: generator().seed(seed),
        "secure_below": secrets.randbelow,
        "secure_bytes": secrets.token_bytes,
        "secure_hex": secrets.token_hex,
        "write_line": lambda line: write_line(line.decode(errors="replace")),
        "zone_name": lambda moment: time.localtime(moment).tm_zone,
    }


def _or_message(function: Callable[..., Any]) -> Callable[..., tuple[Any, str | None]]:
    """Lua's other way to fail: `value, nil` or `nil, message`."""

    def attempt(*arguments: Any) -> tuple[Any, str | None]:
        try:
            return function(*arguments), None
        except LuaError as error:
            return None, str(error)

    return attempt
