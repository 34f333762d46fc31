"""The methods of a page."""

import asyncio
from base64 import b64decode
from typing import Any

import orjson

from spyweb_core.operations import new_op
from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.table import Caller
from spyweb_hookrunner.cdp.arguments import (
    Options,
    address_of,
    raw_call,
    seconds_of,
    strings_of,
)
from spyweb_hookrunner.cdp.browser import COMMAND_SECONDS, Json
from spyweb_hookrunner.cdp.page import LOAD, FailedError, Page
from spyweb_hookrunner.cdp.table import method
from spyweb_hookrunner.luau import LuaError

FAILS = "boolean, string?"
_EXTENSIONS = {
    "image": "png jpg jpeg gif webp avif svg ico bmp",
    "font": "woff woff2 ttf otf eot",
    "media": "mp4 webm mp3 ogg wav m4a mov m3u8",
    "stylesheet": "css",
    "script": "js mjs",
}
_FORMATS = {"jpg": "jpeg", "jpeg": "jpeg", "webp": "webp"}


@method("Page:call_save(method: string, params?: table, path: string): table")
async def call_save(caller: Caller, page: Page, name: str, params: Any, path: str) -> Any:
    """Writes the result's `data` to a file, and has `saved_to` in its place."""
    result = orjson.loads(await raw_call(caller, *address_of(page), name, params))
    if not isinstance(data := result.pop("data", None), str):
        raise LuaError(f"the result of {name} has no data")
    try:
        content = b64decode(data, validate=True)
    except ValueError:
        content = data.encode()
    await _save(caller, path, content)
    return caller.vm.from_json(orjson.dumps(result | {"saved_to": path}))


@method(f"Page:open(url: string, wait_until?: any, timeout_ms?: number): {FAILS}")
async def open_url(caller: Caller, page: Page, url: str, until: Any, ms: float | None) -> bool:
    """Waits for an event, Page.loadEventFired by default, or for none if that is false."""
    event = LOAD if until in (None, True) else until and convert.text(until, "wait_until")
    await page.open(url.strip(), event or None, seconds_of(30_000 if ms is None else ms))
    return True


@method("Page:content(): string")
async def content(caller: Caller, page: Page) -> str:
    """The root element's outer HTML."""
    try:
        async for html in page.poll(COMMAND_SECONDS * 1000, 50, "content"):
            if html is not None:
                return str(html)
    except FailedError as error:
        raise LuaError(str(error)) from None
    raise LuaError("the page keeps moving elsewhere")


@method("Page:evaluate(js: string): any")
async def evaluate(caller: Caller, page: Page, js: str) -> Any:
    """Nil for undefined or an exception. A promise is not awaited."""
    result = await page.evaluate(js)
    return caller.vm.from_json(orjson.dumps(result["value"])) if "value" in result else None


@method("Page:wait_for_selector(selector: string, options?: any): boolean, table|string")
async def wait_for_selector(caller: Caller, page: Page, selector: str, options: Any) -> Any:
    """Takes a timeout in ms, or timeout_ms, poll_ms, scroll and visible."""
    given = Options(caller, options, shorthand="timeout")
    ms = given.number("timeout_ms", given.number("timeout", 10_000))
    how = given.flag("visible"), given.flag("scroll", default=True)
    async for found in page.poll(ms, given.number("poll_ms", 100), "look", selector, *how):
        if found:
            return True, found
    raise FailedError(f"no {'visible ' * how[0]}element matches {selector} after {ms:g} ms")


@method(f"Page:wait_for_idle(timeout_ms?: number, quiet_ms?: number): {FAILS}")
async def wait_for_idle(caller: Caller, page: Page, ms: float | None, quiet: float | None) -> bool:
    """Until the page has loaded, and has had no request open for a while."""
    if not await page.became_idle(10_000 if ms is None else ms, 500 if quiet is None else quiet):
        raise FailedError("the page is still loading")
    return True


@method(f"Page:click(selector: string, options?: table): {FAILS}")
async def click(caller: Caller, page: Page, selector: str, options: Any) -> bool:
    """With `real`, by mouse events."""
    # So that a wait that follows sees what the click causes, and nothing older.
    await page.drop_events("Page.", "Network.responseReceived")
    if Options(caller, options).flag("real"):
        await _click_with_mouse(page, selector)
    else:
        await page.ask("click", selector)
    return True


@method(f"Page:type(selector: string, text: string, options?: table): {FAILS}")
async def type_text(caller: Caller, page: Page, selector: str, text: str, options: Any) -> bool:
    """Replaces the value. With `real`, it clicks and then inserts the text."""
    if Options(caller, options).flag("real"):
        await _click_with_mouse(page, selector)
        await page.ask("select", selector)
        await page.send("Input.insertText", {"text": text})
    elif not await page.ask("fill", selector, text):
        raise FailedError("the page went elsewhere")
    return True


@method(f"Page:scroll(options?: table): {FAILS}")
async def scroll(caller: Caller, page: Page, options: Any) -> bool:
    """Takes max_scrolls, step, delay_ms, until_selector and until_bottom."""
    given = Options(caller, options)
    selector, to_bottom = given.text("until_selector"), given.flag("until_bottom", default=True)
    scrolls = int(given.number("max_scrolls", 20))
    before: Json = {}
    for left in range(scrolls, -1, -1):
        now = await page.ask("position", selector) or {}
        # The bottom counts once the page has had a delay in which to grow.
        stays = now.get("atBottom") and now["height"] == before.get("height")
        if now.get("found") or (to_bottom and stays):
            return True
        if left:
            await page.ask("scrollDown", given.number("step", 0) or None)
            await asyncio.sleep(seconds_of(given.number("delay_ms", 250)))
        before = now
    raise FailedError(f"not there after {scrolls} scrolls")


@method("Page:screenshot(path: string, options?: table): string")
async def screenshot(caller: Caller, page: Page, path: str, options: Any) -> str:
    """Takes format, quality, full_page and fromSurface. Returns the path."""
    given = Options(caller, options)
    kind = (given.text("format") or path.rpartition(".")[2]).lower()
    params: Json = {
        "format": _FORMATS.get(kind, kind if given.text("format") else "png"),
        "quality": int(given.number("quality", 0)) if "quality" in given.values else None,
        "fromSurface": given.flag("fromSurface", default=True),
    }
    if given.flag("full_page") or given.flag("fullPage"):
        size = (await page.send("Page.getLayoutMetrics", {}))["cssContentSize"]
        params |= {"captureBeyondViewport": True, "clip": size | {"scale": 1}}
    await _save(
        caller, path, b64decode((await page.send("Page.captureScreenshot", params))["data"])
    )
    return path


@method("Page:set_extra_headers(headers: table)")
async def set_extra_headers(caller: Caller, page: Page, headers: Any) -> None:
    """Sent with every request of the page, to any site."""
    sent = convert.headers(caller.vm, headers, "headers")
    await page.set("Network.setExtraHTTPHeaders", {"headers": sent})


@method("Page:set_user_agent(user_agent: string, options?: table)")
async def set_user_agent(caller: Caller, page: Page, agent: str, options: Any) -> None:
    """Takes accept_language and platform."""
    given = Options(caller, options)
    extras = {"acceptLanguage": given.text("accept_language"), "platform": given.text("platform")}
    await page.set("Network.setUserAgentOverride", {"userAgent": agent, **extras})


@method("Page:set_cookies(cookies: table)")
async def set_cookies(caller: Caller, page: Page, cookies: Any) -> None:
    """A list of CDP cookies."""
    await page.send(
        "Network.setCookies", {"cookies": orjson.loads(caller.vm.to_json(cookies)) or []}
    )


@method("Page:cookies(urls?: any): table[]")
async def cookies(caller: Caller, page: Page, urls: Any) -> Any:
    """Those of these URLs, or of the page."""
    result = await page.send(
        "Network.getCookies", {"urls": strings_of(caller, urls, "urls") or None}
    )
    return caller.vm.from_json(orjson.dumps(result["cookies"]))


@method("Page:block_resources(kinds: table): string[]")
async def block_resources(caller: Caller, page: Page, kinds: Any) -> list[str]:
    """Each is image, font, media, stylesheet, script or a URL pattern. Returns the patterns."""
    patterns = []
    for kind in strings_of(caller, kinds, "kinds"):
        patterns += [f"*.{each}" for each in _EXTENSIONS.get(kind, "").split()] or [kind]
    await page.set("Network.setBlockedURLs", {"urls": patterns})
    return patterns


async def _click_with_mouse(page: Page, selector: str) -> None:
    if not (centre := await page.ask("centre", selector)):
        raise FailedError("the page went elsewhere")
    await page.send("Input.dispatchMouseEvent", {"type": "mouseMoved", **centre})
    for kind in ("mousePressed", "mouseReleased"):
        press = {"type": kind, "button": "left", "clickCount": 1}
        await page.send("Input.dispatchMouseEvent", press | centre)


async def _save(caller: Caller, path: str, content: bytes) -> None:
    home = caller.home.folder
    if path.startswith("jobs/") and not path.startswith(f"{home}/"):
        raise LuaError(f"'{path}' is in another job's folder")
    await caller.outside.files.write_capture(new_op(), home, path.removeprefix(f"{home}/"), content)
