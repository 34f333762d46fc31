"""A tab, and what its methods share."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from functools import cache
from importlib.resources import files
from typing import Any

import orjson

from spyweb_core.browsers import BrowserError
from spyweb_core.errors import SpywebError, UnavailableError
from spyweb_hookrunner.cdp.browser import COMMAND_SECONDS, Browser, Context, Json, NoAnswerError

LOAD = "Page.loadEventFired"
# What a page that is not stuck needs to answer, however little of a wait is left.
ANSWER_SECONDS = 2.0
_AN_ERROR_STATUS = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"


class FailedError(Exception):
    """The method logs this and returns it, where other errors are raised."""


class Page:
    def __init__(self, browser: Browser, context: Context | str | None) -> None:
        self.browser = browser
        self.target = self.session = ""
        self.closed = False
        self._context = context
        self._life = 0
        # Commands to repeat if the tab has to be made again.
        self._settings: dict[str, Json] = {"Page.enable": {}, "Network.enable": {}}

    async def attach(self, *, reuse: bool) -> None:
        browser, context = self.browser, self._context
        await browser.revive()
        context = await context.current_id() if isinstance(context, Context) else context
        self.target = await browser.claim_tab(context, reuse)
        self.session, self._life = await browser.attach(self.target), browser.life
        for method, params in self._settings.items():
            await self.send(method, params)

    async def send(self, method: str, params: Json, seconds: float = COMMAND_SECONDS) -> Json:
        if self.closed:
            raise BrowserError("the page is closed")
        return await self.browser.send(method, params, self.session, seconds)

    async def set(self, method: str, params: Json) -> None:
        await self.send(method, params)
        self._settings[method] = params

    async def evaluate(self, expression: str, seconds: float = COMMAND_SECONDS) -> Json:
        """CDP's description of the value. It is empty after an exception."""
        options = {"expression": expression, "returnByValue": True}
        reply = await self.send("Runtime.evaluate", options, seconds)
        return {} if "exceptionDetails" in reply else dict(reply["result"])

    async def ask(self, name: str, *arguments: object, seconds: float = COMMAND_SECONDS) -> Any:
        """Calls a function of page.js. None if the page was on its way elsewhere."""
        call = f"({_helpers()}).{name}(...{orjson.dumps(arguments).decode()})"
        try:
            value = (await self.evaluate(call, seconds)).get("value")
        except NoAnswerError:
            raise FailedError("the page does not answer") from None
        except SpywebError as error:
            if "navigated" in str(error) or "context" in str(error):
                return None
            raise
        if isinstance(value, dict) and "problem" in value:
            raise FailedError(value["problem"])
        return value

    async def poll(
        self, ms: float, every_ms: float, name: str, *given: object
    ) -> AsyncIterator[Any]:
        """The function's answers, until the time is up."""
        deadline = time.monotonic() + ms / 1000
        while True:
            left = deadline - time.monotonic()
            yield await self.ask(name, *given, seconds=max(left, ANSWER_SECONDS))
            if left <= 0:
                return
            await asyncio.sleep(max(0.005, min(every_ms / 1000, left)))

    async def drop_events(self, *prefixes: str) -> None:
        await self.browser.service().drop_events(self.browser.handle, self.session, [*prefixes])

    async def open(self, url: str, wait_until: str | None, seconds: float) -> None:
        await self._make_usable()
        deadline = time.monotonic() + seconds
        await self.drop_events("")
        try:
            outcome = await self.send("Page.navigate", {"url": url}, seconds)
        except NoAnswerError:
            raise FailedError(f"no answer in {seconds:g} s") from None
        except UnavailableError:
            raise
        except SpywebError as error:
            raise FailedError(str(error)) from None
        if outcome.get("errorText", _AN_ERROR_STATUS) not in ("", _AN_ERROR_STATUS):
            raise FailedError(outcome["errorText"])
        # A move within the document has no loader, and nothing to wait for.
        if wait_until and "loaderId" in outcome and not await self._saw(wait_until, deadline):
            state = await self.ask("state", seconds=ANSWER_SECONDS)
            if not state or state["readyState"] == "loading":
                raise FailedError(f"no {wait_until} in {seconds:g} s")

    async def became_idle(self, ms: float, quiet_ms: float) -> bool:
        last, since = None, time.monotonic()
        async for state in self.poll(ms, 50, "state"):
            requests = await self.browser.service().requests(self.browser.handle, self.session)
            if requests != last or requests[0] or not state or state["readyState"] != "complete":
                last, since = requests, time.monotonic()
            elif time.monotonic() - since >= quiet_ms / 1000:
                return True
        return False

    async def close(self) -> None:
        if not self.closed:
            self.closed = True
            await self.browser.close_tab(self.target)

    async def _make_usable(self) -> None:
        """A tab that was lost, or that an earlier page has left stuck, is replaced."""
        if self.closed:
            raise BrowserError("the page is closed")
        with contextlib.suppress(SpywebError):
            if self._life == self.browser.life:
                await self.evaluate("0", ANSWER_SECONDS * 3)
                return
        stuck = self.target
        await self.attach(reuse=False)
        await self.browser.close_tab(stuck)

    async def _saw(self, name: str, deadline: float) -> bool:
        service, handle = self.browser.service(), self.browser.handle
        while event := await service.next_event(
            handle, self.session, name, 0, max(0, deadline - time.monotonic())
        ):
            await service.take_event(handle, event.number)
            # The event may have been the last one of the page before.
            state = await self.ask("state") if name == LOAD else {"readyState": "complete"}
            if state and state["readyState"] == "complete":
                return True
        return False


@cache
def _helpers() -> str:
    return (files(__package__) / "page.js").read_text().rstrip(";\n")
