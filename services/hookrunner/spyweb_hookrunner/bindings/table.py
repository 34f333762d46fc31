"""The one table of globals. It defines them in a VM, and `spyweb types` describes them from it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from spyweb_core.errors import SpywebError
from spyweb_hookrunner import convert
from spyweb_hookrunner.luau import LuaError, Vm
from spyweb_hookrunner.outside import Home, Outside


@dataclass
class Caller:
    """The script on whose behalf a global runs."""

    vm: Vm
    home: Home
    outside: Outside
    # Our Lua helpers, from glue/.
    glue: dict[str, Any]


_CONVERTERS: dict[str, Callable[[Any, str], Any]] = {
    "string": convert.text,
    "binary": convert.binary,
    "number": convert.number,
    "integer": convert.integer,
    "table": convert.table,
    "any": lambda value, _: value,
}


@dataclass
class Global:
    # As in `http_get(url: string, headers?: table): Response?, HttpError?`.
    signature: str
    summary: str
    # None for those that the VM has by itself.
    function: Callable[..., Awaitable[Any]] | None = None
    # Whether the job's other workers may run while it waits.
    yields: bool = False

    @cached_property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @cached_property
    def parameters(self) -> list[tuple[str, bool, str]]:
        """The name of each, whether it is optional, and its type."""
        found = re.findall(r"([\w.]+)(\??): (\w+)", self.signature.partition(")")[0])
        return [(name, bool(optional), kind) for name, optional, kind in found]

    @property
    def returns(self) -> list[str]:
        return [kind for kind in self.signature.partition("): ")[2].split(", ") if kind]

    def define(self, caller: Caller) -> None:
        if self.function is not None:
            caller.vm.define(self.name, partial(self._call, caller), holds_vm=not self.yields)

    async def _call(self, caller: Caller, *given: Any) -> Any:
        assert self.function is not None
        try:
            return await self.function(caller, *self._checked(given))
        except (LuaError, SpywebError) as error:
            raise LuaError(f"{self.name}: {error}") from None

    def _checked(self, given: tuple[Any, ...]) -> list[Any]:
        padded = given + (None,) * len(self.parameters)
        return [
            None if value is None and optional else _CONVERTERS[kind](value, name)
            for (name, optional, kind), value in zip(self.parameters, padded, strict=False)
        ]


GLOBALS: list[Global] = [
    Global("json_encode(value: any, empty_as_array?: boolean): string", "Compact JSON."),
    Global("json_decode(text: string): any, string?", "The value, or nil and a message."),
    Global("defer(callback: function)", "Run the callback when the current hook ends."),
    Global("dump(value: any): string", "A readable form of any value."),
    Global("copy(value: any): any", "A copy of a table's first level."),
    Global("deep_copy(value: any): any", "A copy of a table and of all tables in it."),
    Global("random.bytes(count: integer): binary", "Bytes from a secure source."),
    Global("random.hex(count: integer): string", "That many secure bytes, in hexadecimal."),
    Global("random.int(min: integer, max: integer): integer", "Both ends are included."),
    Global("spyweb.assert_eq(left: any, right: any, message?: string)", "Compares deeply."),
    Global("spyweb.assert_ne(left: any, right: any, message?: string)", "Compares deeply."),
]


def lua_global(
    signature: str, *, yields: bool = False
) -> Callable[[Callable[..., Awaitable[Any]]], Callable[..., Awaitable[Any]]]:
    """Enter a function in the table. Its docstring is what editors show."""

    def register(function: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        GLOBALS.append(Global(signature, function.__doc__ or "", function, yields))
        return function

    return register
