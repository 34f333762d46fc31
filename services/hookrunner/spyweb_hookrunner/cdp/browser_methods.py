"""The `cdp` functions, and the methods of browsers and contexts."""

from typing import Any

from spyweb_core.browsers import Launch
from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.table import Caller
from spyweb_hookrunner.cdp.arguments import Options, address_of, raw_call, session_of, strings_of
from spyweb_hookrunner.cdp.browser import BLANK, COMMAND_SECONDS, Browser, Context, Json
from spyweb_hookrunner.cdp.page import LOAD, FailedError, Page
from spyweb_hookrunner.cdp.table import method
from spyweb_hookrunner.luau import LuaError


@method("cdp.launch(options?: table): Browser")
async def launch(caller: Caller, number: int, options: Any) -> None:
    """Takes executable, headless, user_data_dir, args and keep_alive."""
    given = Options(caller, options)
    wanted = Launch(
        caller.home.scope or "",
        given.text("executable"),
        given.flag("headless", default=True),
        given.text("user_data_dir"),
        strings_of(caller, given.values.get("args"), "args"),
    )
    browser = Browser(wanted, lambda: caller.outside.browsers, given.flag("keep_alive"))
    await caller.home.holdings.start(number, browser)


@method("cdp.connect(ws_url: string, headers?: table): Browser")
async def connect(caller: Caller, number: int, url: str, headers: Any) -> None:
    """A browser that already runs, at a ws:// or wss:// address."""
    sent = convert.headers(caller.vm, headers, "headers")
    wanted = Launch(caller.home.scope or "", ws_url=url.strip(), headers=sent)
    await caller.home.holdings.start(
        number, Browser(wanted, lambda: caller.outside.browsers, False)
    )


@method("cdp.get_browser(): string")
async def get_browser(caller: Caller, _: int) -> str:
    """The program that `launch` starts."""
    return await caller.outside.browsers.executable()


@method("Browser:attach(options?: any): Page")
async def attach(caller: Caller, browser: Browser, options: Any, number: int) -> None:
    """Takes url, reuse and browserContextId."""
    given = Options(caller, options, shorthand="url")
    context = given.text("browserContextId")
    reuse = given.flag("reuse", default=context is None)
    await _new_page(caller, number, Page(browser, context), reuse, given.text("url"))


@method("Browser:new_context(): BrowserContext")
async def new_context(caller: Caller, browser: Browser, number: int) -> Json:
    """Has cookies and storage of its own, which are not kept."""
    context = caller.home.holdings.things[number] = Context(browser)
    return {"id": await context.current_id()}


@method("BrowserContext:attach(url?: any): Page")
async def attach_in(caller: Caller, context: Context, url: Any, number: int) -> None:
    """A new page in this context."""
    page = Page(context.browser, context)
    await _new_page(caller, number, page, False, Options(caller, url, "url").text("url"))


@method("Browser:close()")
@method("BrowserContext:close()")
@method("Page:close()")
async def close(caller: Caller, thing: Browser | Context | Page) -> None:
    """Repeatable."""
    await thing.close()


@method("Browser:get_user_data_dir(): string?")
async def get_user_data_dir(caller: Caller, browser: Browser) -> str | None:
    """Its folder on the fetcher's machine. Nil for a browser that was connected to."""
    return browser.opened.user_data_dir


@method("Browser:call(method: string, params?: table): table")
@method("Page:call(method: string, params?: table): table")
async def call(caller: Caller, thing: Browser | Page, name: str, params: Any) -> Any:
    """The result of a CDP command."""
    return caller.vm.from_json(await raw_call(caller, *address_of(thing), name, params))


@method("Browser:call_session(session: any, method: string, params?: table): table")
async def call_session(
    caller: Caller, browser: Browser, session: Any, name: str, params: Any
) -> Any:
    """As `call`, in what `attach_session` returned."""
    return caller.vm.from_json(
        await raw_call(caller, browser, session_of(caller, session), name, params)
    )


@method("Browser:attach_session(target_id: string): table")
async def attach_session(caller: Caller, browser: Browser, target: str) -> Json:
    """Returns { sessionId }."""
    return {"sessionId": await browser.attach(target)}


async def _new_page(caller: Caller, number: int, page: Page, reuse: bool, url: str | None) -> None:
    caller.home.holdings.things[number] = page
    await page.attach(reuse=reuse)
    if url and url != BLANK:
        try:
            await page.open(url, LOAD, COMMAND_SECONDS)
        except FailedError as error:
            raise LuaError(str(error)) from None
