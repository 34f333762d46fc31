"""A warm page, in a context and behind a gate of its own, that renders for one job."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial

from playwright.async_api import Browser, CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from spyweb_core.messages import MIB, Request, Response
from spyweb_core.urls import origins_of, redact
from spyweb_fetcher import gate
from spyweb_fetcher.browser import chromium, kept_cookies, traffic, watch
from spyweb_fetcher.browser.gate_proxy import GateProxy
from spyweb_fetcher.browser.page_gate import Network, PageGate, Place
from spyweb_fetcher.browser.reading import Reading
from spyweb_fetcher.browser.traffic import Event, Traffic
from spyweb_fetcher.cookies import Jar
from spyweb_fetcher.failures import RuleError
from spyweb_fetcher.target import Target

_SETTINGS_OF_A_CONTEXT = ("user-agent", "accept-language")
_STORAGE = "local_storage,indexeddb,cache_storage,file_systems"
# How long past the timeout a page that still answers has to hand over what it has.
_GRACE_SECONDS = 2.0
_CLOSE_SECONDS = 10.0
# Left to itself, a renderer keeps megabytes of each page that it has shown.
_COLLECT_EVERY_PAGES = 8


def kind_of(request: Request) -> object:
    """Requests of one kind can use the same tab."""
    return request.job_id, request.proxy, _context_settings(request), traffic.patterns(request)


def _context_settings(request: Request) -> dict[str, str]:
    headers = {name.lower(): value for name, value in request.headers.items()}
    return {name: headers[name] for name in _SETTINGS_OF_A_CONTEXT if name in headers}


class Tab:
    _watch: watch.Watch
    _session: CDPSession

    def __init__(self, request: Request, network: Network) -> None:
        self.kind = kind_of(request)
        self.crashed = asyncio.Event()
        self._gate = PageGate(network, request.proxy)
        self._stack = contextlib.AsyncExitStack()
        self._frame = ""
        self._traffic: Traffic | None = None
        self._shows = ""
        self._pages = 0

    def can_show(self, place: Place) -> bool:
        """Its gate never opens wider, since a page's last requests can outlive the page."""
        return self._gate.reach >= min(place.level, gate.Reach.PRIVATE)

    async def open(self, browser: Browser, request: Request) -> None:
        proxy = await self._stack.enter_async_context(GateProxy(self._gate))
        settings = _context_settings(request)
        context = await browser.new_context(
            proxy={"server": proxy.url, "bypass": chromium.NO_BYPASS},
            user_agent=settings.pop("user-agent", None),
            extra_http_headers=settings,
            service_workers="block",
            accept_downloads=False,
        )
        self._stack.push_async_callback(context.close)
        await context.add_init_script(watch.SCRIPT)
        page = await context.new_page()
        page.on("crash", lambda _: self.crashed.set())
        context.on("page", _close_popup)
        self._session = await context.new_cdp_session(page)
        self._watch = watch.Watch(page, self._session)
        await self._listen(request)

    async def render(self, request: Request, place: Place, jar: Jar | None) -> Response:
        """Raises one of NETWORK_FAILURES, or Playwright's Error."""
        assert request.render is not None
        started = time.monotonic()
        async with asyncio.timeout(request.render.timeout + _GRACE_SECONDS):
            if jar:
                await kept_cookies.lend(jar, self._session)
            seen = await self._visit(request, place)
            response = await Reading(self._watch, seen, request.render, started).response()
            if jar:
                await kept_cookies.take_back(jar, self._session, seen.hosts_visited)
        self._shows = response.url
        if len(response.body) > request.max_body_bytes:
            raise RuleError(f"the page is larger than {request.max_body_bytes / MIB:g} MiB", "size")
        response.time_ms = (time.monotonic() - started) * 1000
        response.proxy = request.proxy and redact(request.proxy)
        response.reach = int(self._gate.reach)
        return response

    async def ping(self) -> None:
        await self._watch.evaluate("0")

    async def clear(self) -> None:
        """Stops the page, and forgets what it kept: each cycle comes as a new visitor."""
        if not await self._watch.ask("leave"):
            await self._session.send("Page.navigate", {"url": "about:blank"})
        wipes = [self._session.send("Network.clearBrowserCookies")]
        for origin in origins_of(self._shows):
            wiped = {"origin": origin, "storageTypes": _STORAGE}
            wipes.append(self._session.send("Storage.clearDataForOrigin", wiped))
        self._pages += 1
        if self._pages % _COLLECT_EVERY_PAGES == 0:
            wipes.append(self._session.send("HeapProfiler.collectGarbage"))
        await asyncio.gather(*wipes)
        self._gate.forget(self._frame)
        self._gate.failures.clear()
        self._traffic = None

    async def aclose(self) -> None:
        with contextlib.suppress(Exception):  # Playwright raises a bare one for a lost driver.
            await asyncio.wait_for(self._stack.aclose(), _CLOSE_SECONDS)

    async def _listen(self, request: Request) -> None:
        session = self._session
        session.on("Network.requestWillBeSent", partial(self._tell, Traffic.sent))
        session.on("Network.responseReceived", partial(self._tell, Traffic.answered))
        session.on("Network.loadingFinished", partial(self._tell, Traffic.ended))
        session.on("Network.loadingFailed", partial(self._tell, Traffic.ended))
        session.on("Fetch.requestPaused", self._on_paused)
        await session.send("Network.enable", {"maxResourceBufferSize": request.max_body_bytes})
        # A cached answer of the page's API would hide what is new.
        await session.send("Network.setCacheDisabled", {"cacheDisabled": True})
        await session.send("Network.setBlockedURLs", {"urls": ["*/favicon.ico"]})
        await session.send("Fetch.enable", {"patterns": traffic.patterns(request)})
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    def _tell(self, listener: Callable[[Traffic, Event], None], event: Event) -> None:
        if self._traffic:
            listener(self._traffic, event)

    async def _on_paused(self, event: Event) -> None:
        if self._traffic:
            await self._traffic.paused(event)

    async def _visit(self, request: Request, place: Place) -> Traffic:
        self._gate.show(self._frame, place)
        before, self._shows = self._shows, Target.parse(request.url).href
        if "#" in self._shows and before:  # A move within the last document would load nothing.
            await self._session.send("Page.navigate", {"url": "about:blank"})
        seen = self._traffic = Traffic(self._session, self._frame, self._gate, request)
        outcome = await self._session.send("Page.navigate", {"url": self._shows})
        if outcome.get("isDownload"):
            raise RuleError("the address is a download, which only a plain job can read", "http")
        return seen


async def _close_popup(popup: Page) -> None:
    with contextlib.suppress(PlaywrightError):
        await popup.close()
