"""A script's hold on a browser, and on the contexts and tabs in it.

A script may keep any of them from round to round. If the browser or its fetcher is lost, the call
that meets the loss fails, and the next `attach` or `open` starts afresh on the saved profile.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Any

import orjson

from spyweb_core.browsers import BrowserError, Browsers, Launch, Opened
from spyweb_core.errors import SpywebError, UnavailableError

Json = dict[str, Any]

COMMAND_SECONDS = 30.0
BLANK = "about:blank"
_FULL_PATIENCE_SECONDS = 60.0


class NoAnswerError(BrowserError):
    pass


class Browser:
    def __init__(self, launch: Launch, service: Callable[[], Browsers], keep_alive: bool) -> None:
        self.launch = launch
        # Looked up for each call, since a VM moves between threads.
        self.service = service
        self.keep_alive = keep_alive
        self.opened = Opened("", None)
        self.closed = False
        # Counts the times that it was started.
        self.life = 0
        self._claimed: set[str] = set()
        self._reviving = False

    @property
    def handle(self) -> str:
        if self.closed:
            raise BrowserError("the browser is closed")
        return self.opened.handle

    @property
    def has_profile(self) -> bool:
        return self.launch.ws_url is None and not self.closed

    async def start(self) -> None:
        deadline = time.monotonic() + _FULL_PATIENCE_SECONDS
        while (opened := await self.service().open(self.launch)) is None:
            if time.monotonic() > deadline:
                raise BrowserError("too many browsers are open; see SPYWEB_SCRIPT_BROWSERS")
            await asyncio.sleep(0.2)
        self.opened, self.life = opened, self.life + 1
        self._claimed.clear()
        if self.closed:
            await self._let_go()

    async def revive(self) -> None:
        while self._reviving:  # noqa: ASYNC110 - a lock would tie it to one thread's loop.
            await asyncio.sleep(0.05)
        self._reviving = True
        try:
            await self.service().drop_events(self.handle, "", [])
        except UnavailableError:
            await self._let_go()
            await self.start()
        finally:
            self._reviving = False

    async def call(self, session: str, method: str, params: bytes, seconds: float) -> bytes:
        result = await self.service().send(self.handle, session, method, params, seconds)
        if result is None:
            raise NoAnswerError(f"{method} got no answer in {seconds:.3g} s")
        return result

    async def send(
        self, method: str, params: Json, session: str = "", seconds: float = COMMAND_SECONDS
    ) -> Json:
        given = orjson.dumps({name: each for name, each in params.items() if each is not None})
        result: Json = orjson.loads(await self.call(session, method, given, seconds))
        return result

    async def claim_tab(self, context: str | None, reuse: bool) -> str:
        """A blank one is reused only once, so that two pages never share a tab."""
        known = await self.send("Target.getTargets", {}) if reuse else {}
        others = await self.send("Target.getBrowserContexts", {}) if reuse else {}
        for tab in known.get("targetInfos", []):
            home = tab.get("browserContextId")
            fits = home == context if context else home not in others["browserContextIds"]
            free = not tab["attached"] and tab["targetId"] not in self._claimed
            if fits and free and (tab["type"], tab["url"]) == ("page", BLANK):
                self._claimed.add(tab["targetId"])
                return str(tab["targetId"])
        return await self._new_tab(context)

    async def close_tab(self, target: str) -> None:
        self._claimed.discard(target)
        with contextlib.suppress(SpywebError):
            await self.send("Target.closeTarget", {"targetId": target})

    async def attach(self, target: str) -> str:
        attached = await self.send("Target.attachToTarget", {"targetId": target, "flatten": True})
        return str(attached["sessionId"])

    async def close(self) -> None:
        if not self.closed:
            self.closed = True
            await self._let_go()

    async def _new_tab(self, context: str | None) -> str:
        # In a window of its own: Chromium does not draw a tab that is behind another.
        options = {"url": BLANK, "browserContextId": context, "newWindow": True}
        target = str((await self.send("Target.createTarget", options))["targetId"])
        if target in self._claimed:  # Another worker saw it first, and took it for a spare.
            return await self._new_tab(context)
        self._claimed.add(target)
        return target

    async def _let_go(self) -> None:
        with contextlib.suppress(SpywebError):
            if self.opened.handle:
                await self.service().close(self.opened.handle)


class Context:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.closed = False
        self._id = ""
        self._life = 0

    async def current_id(self) -> str:
        if self.closed:
            raise BrowserError("the context is closed")
        await self.browser.revive()
        if self._life != self.browser.life:
            made = await self.browser.send("Target.createBrowserContext", {})
            self._id, self._life = made["browserContextId"], self.browser.life
        return self._id

    async def close(self) -> None:
        if not self.closed:
            self.closed = True
            with contextlib.suppress(SpywebError):
                await self.browser.send(
                    "Target.disposeBrowserContext", {"browserContextId": self._id}
                )
