"""One step of each wait that glue/cdp.lua repeats."""

import asyncio
import time
from typing import Any

from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.table import Caller
from spyweb_hookrunner.cdp.arguments import (
    address_of,
    seconds_of,
    session_of,
    thing_of,
)
from spyweb_hookrunner.cdp.page import ANSWER_SECONDS, FailedError


async def next_event(
    caller: Caller, number: int, session: Any, name: Any, after: int, ms: float
) -> tuple[Any, ...]:
    """The event's number and table, or nil; and the ms that are left. `ms` may be infinite."""
    browser, own_session = address_of(thing_of(caller, number))
    session = own_session if session is None else session_of(caller, session)
    name, deadline = convert.text(name, "event"), time.monotonic() + ms / 1000
    while True:
        seconds = seconds_of((deadline - time.monotonic()) * 1000)
        event = await browser.service().next_event(browser.handle, session, name, after, seconds)
        left = (deadline - time.monotonic()) * 1000
        if event:
            params = caller.vm.from_json(event.params)
            table = {"method": name, "params": params, "session_id": session or None}
            return event.number, table, left
        if left <= 1:
            return None, None, 0


async def take_event(caller: Caller, number: int, event: int) -> bool:
    browser, _ = address_of(thing_of(caller, number))
    return await browser.service().take_event(browser.handle, event)


async def next_url(caller: Caller, number: int, pause_ms: float) -> tuple[str | None, float]:
    """The page's URL after a pause, and the ms that all this took."""
    page, started = thing_of(caller, number), time.monotonic()
    await asyncio.sleep(seconds_of(pause_ms))
    try:
        state = await page.ask("state", seconds=ANSWER_SECONDS)
    except FailedError:
        state = None
    return state and state["url"], (time.monotonic() - started) * 1000
