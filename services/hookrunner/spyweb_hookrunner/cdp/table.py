"""The one table of `cdp` functions and methods, for the VM and for `spyweb types`."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from spyweb_core.errors import SpywebError
from spyweb_core.logs import printable
from spyweb_core.urls import redact
from spyweb_hookrunner.bindings.table import Caller, Global
from spyweb_hookrunner.cdp.arguments import thing_of
from spyweb_hookrunner.cdp.page import FailedError
from spyweb_hookrunner.luau import LuaError

log = logging.getLogger(__name__)

Function = Callable[..., Awaitable[Any]]


@dataclass
class Method(Global):
    """Is given the number of its object, or of the browser that it makes."""

    async def run(self, caller: Caller, number: int, *given: Any) -> Any:
        name = self.name[0].lower() + self.name[1:]
        try:
            return await self._run(caller, number, given)
        except FailedError as error:
            message = redact(f"{name}: {error}")
            log.warning("%s: [cdp] %s", caller.home.scope, printable(message))
            return False, message
        except (LuaError, SpywebError) as error:
            raise LuaError(redact(f"{name}: {error}")) from None

    async def _run(self, caller: Caller, number: int, given: tuple[Any, ...]) -> Any:
        assert self.function is not None
        subject = number if self.name.startswith("cdp.") else thing_of(caller, number)
        if self.returns in (["Page"], ["BrowserContext"]):
            return await self.function(caller, subject, *self._checked(given[1:]), given[0])
        return await self.function(caller, subject, *self._checked(given))


_WAIT = "event: string, ...: any): CdpEvent"
# These are in glue/cdp.lua, as they call functions of the script. `method` adds the rest.
METHODS = [
    Method("cdp.sleep(ms: number)", "As `sleep`."),
    Method(f"Browser:wait_event({_WAIT}", "Takes a timeout in ms and a predicate, in any order."),
    Method(f"Browser:wait_session_event(session: any, {_WAIT}", "As `wait_event`."),
    Method(f"Page:wait_event({_WAIT}", "Takes a timeout in ms and a predicate, in any order."),
    Method("Page:wait_for_url(pattern: string, timeout_ms?: number): string?, string?", "The URL."),
    Method(
        "Page:wait_for_response(predicate?: function, timeout_ms?: number): CdpEvent?, string?",
        "A Network.responseReceived event.",
    ),
]


def method(signature: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        METHODS.append(Method(signature, function.__doc__ or "", function))
        return function

    return register
