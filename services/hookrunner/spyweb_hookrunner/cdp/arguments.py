"""Reads what scripts pass to `cdp`."""

from typing import Any

from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.table import Caller
from spyweb_hookrunner.cdp.browser import COMMAND_SECONDS, Browser
from spyweb_hookrunner.cdp.page import Page
from spyweb_hookrunner.luau import LuaError

_LONGEST_WAIT_SECONDS = 3600.0


class Options:
    def __init__(self, caller: Caller, given: Any, shorthand: str = "") -> None:
        self.values: dict[str, Any] = {}
        if shorthand and type(given) in (bytes, int, float):
            self.values = {shorthand: given}
        elif given is not None:
            self.values = convert.named(caller.vm, given, "options")

    def text(self, name: str) -> str | None:
        return convert.text(self.values[name], name) if name in self.values else None

    def number(self, name: str, default: float) -> float:
        return convert.number(self.values.get(name, default), name)

    def flag(self, name: str, *, default: bool = False) -> bool:
        return self.values.get(name, default) is not False


def thing_of(caller: Caller, number: int) -> Any:
    if number not in caller.home.holdings.things:
        raise LuaError("it was closed when the script was reloaded")
    return caller.home.holdings.things[number]


def address_of(thing: Browser | Page) -> tuple[Browser, str]:
    if isinstance(thing, Browser):
        return thing, ""
    if thing.closed:
        raise LuaError("the page is closed")
    return thing.browser, thing.session


def session_of(caller: Caller, given: Any) -> str:
    if caller.vm.type_name(given) == "table":
        given = convert.named(caller.vm, given, "session").get("sessionId")
    return convert.text(given, "session")


def seconds_of(ms: float) -> float:
    return max(0.0, min(ms / 1000, _LONGEST_WAIT_SECONDS))


def strings_of(caller: Caller, given: Any, what: str) -> list[str]:
    if given is None or type(given) is bytes:
        return [convert.text(given, what)] if given else []
    entries = caller.vm.entries(convert.table(given, what))
    return [convert.text(entries.get(n), f"{what}[{n}]") for n in range(1, len(entries) + 1)]


async def raw_call(caller: Caller, browser: Browser, session: str, name: str, params: Any) -> bytes:
    given = b"{}" if params is None else caller.vm.to_json(params)
    if not given.startswith(b"{") and given != b"[]":
        raise LuaError("params must be a table with names, not a list")
    return await browser.call(session, name, b"{}" if given == b"[]" else given, COMMAND_SECONDS)
