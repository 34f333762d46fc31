"""Defines `cdp` in a VM."""

from collections.abc import Callable
from typing import Any

from spyweb_core.errors import SpywebError
from spyweb_hookrunner.bindings.table import Caller
from spyweb_hookrunner.cdp import browser_methods, page_methods, waits
from spyweb_hookrunner.cdp.table import METHODS
from spyweb_hookrunner.luau import LuaError

# Importing a module enters its methods in the table.
__all__ = ["METHODS", "browser_methods", "define_cdp", "page_methods"]

_FUNCTIONS: dict[str, Any] = {each.name: each.run for each in METHODS if each.function}
_NAMES = list(_FUNCTIONS)
_FUNCTIONS |= {each.__name__: each for each in (waits.next_event, waits.take_event, waits.next_url)}


def define_cdp(caller: Caller, add_glue: Callable[..., None]) -> None:
    async def native(name: bytes, *arguments: Any) -> Any:
        if caller.home.scope is None:
            raise LuaError("cdp cannot be used in startup.lua")
        try:
            return await _FUNCTIONS[name.decode()](caller, *arguments)
        except SpywebError as error:
            raise LuaError(f"cdp: {error}") from None

    def reachable() -> set[int]:
        caller.vm.collect_garbage()
        return set(caller.vm.entries(caller.glue["cdp_numbers"]()))

    add_glue("cdp", caller.vm.wrap(native), _NAMES)
    caller.home.holdings.reachable = reachable
