"""What a script's browser does the same, whether it was launched here or connected to."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable

from spyweb_core.browsers import BrowserError, Launch
from spyweb_core.errors import SpywebError
from spyweb_core.tasks import Tasks
from spyweb_fetcher.browser import commands
from spyweb_fetcher.browser.events import Events
from spyweb_fetcher.browser.guard import Guard
from spyweb_fetcher.browser.open_requests import OpenRequests
from spyweb_fetcher.browser.protocol import Connection, Json

MAX_PAGES = 100
# The script gets this long to answer a dialog itself.
_DIALOG_SECONDS = 1.0
_CLEANUP_SECONDS = 5.0


class ScriptedBrowser:
    connection: Connection

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.events = Events()
        self.requests: defaultdict[str, OpenRequests] = defaultdict(OpenRequests)
        self.user_data_dir: str | None = None
        self._stack = contextlib.AsyncExitStack()
        self._tasks = Tasks()
        self._dialogs: dict[str, asyncio.Task[None]] = {}
        # What the script has made and not closed.
        self._targets: set[str] = set()
        self._contexts: set[str] = set()
        # Sessions that the script never sees: ours on the browser, and those of the guards.
        self._own_session = "none yet"
        self._guards: dict[str, Guard] = {}

    async def start(self) -> None:
        raise NotImplementedError

    async def save_profile(self) -> None:
        """Only a launched browser has one."""

    async def send(self, session: str, method: str, params: Json, seconds: float) -> Json | None:
        commands.check(method, params)
        if method == "Target.createTarget" and len(self._targets) >= MAX_PAGES:
            raise BrowserError(f"a browser can have at most {MAX_PAGES} pages open")
        if method == "Target.closeTarget":  # Even if it fails: the page may have gone by itself.
            self._targets.discard(str(params.get("targetId")))
        try:
            async with asyncio.timeout(seconds):
                result = await self._send(session, method, params)
        except TimeoutError:
            if session:
                self._tasks.start(self._unstick(session))
            return None
        self._note(method, params, result)
        return result

    async def aclose(self) -> None:
        try:
            await self._stack.aclose()
        finally:
            self.events.end()
            await self._tasks.finish(0)

    def _connect(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        self.connection = Connection(write, self._on_event)
        self._stack.callback(self.connection.end)

    async def _attach_own_session(self) -> None:
        attached = await self.connection.send("Target.attachToBrowserTarget")
        self._own_session = attached["sessionId"]
        self.events.drop("", [""])

    async def _guard_of(self, session: str) -> Guard:
        raise NotImplementedError

    async def _send(self, session: str, method: str, params: Json) -> Json:
        if method not in commands.NAVIGATIONS or commands.is_blank(params.get("url", "")):
            return await self.connection.send(method, params, session)
        guard = await self._guard_of(session if method == "Page.navigate" else "")
        await guard.expect(params["url"])
        return guard.explained(await self.connection.send(method, params, session))

    async def _try(self, method: str, params: Json | None = None, session: str = "") -> Json:
        """For housekeeping, which a page or browser that has gone does not need."""
        with contextlib.suppress(SpywebError, TimeoutError):
            async with asyncio.timeout(_CLEANUP_SECONDS):
                return await self.connection.send(method, params, session)
        return {}

    def _note(self, method: str, params: Json, result: Json) -> None:
        match method:
            case "Target.createTarget":
                self._targets.add(result["targetId"])
            case "Target.createBrowserContext":
                self._contexts.add(result["browserContextId"])
            case "Target.disposeBrowserContext":
                self._contexts.discard(params["browserContextId"])
            case "Target.attachToTarget":
                self.events.sessions.add(result["sessionId"])

    def _on_event(self, session: str, name: str, params: Json) -> None:
        if session in self._guards and name == "Fetch.requestPaused":
            self._tasks.start(self._judge(session, self._guards[session], params))
        elif session in self._guards or session == self._own_session:
            self._on_own_event(name, params)
        else:
            self._on_scripts_event(session, name, params)

    async def _judge(self, session: str, guard: Guard, paused: Json) -> None:
        await self._try(*await guard.verdict(paused), session)

    def _on_own_event(self, name: str, params: Json) -> None:
        raise NotImplementedError

    def _on_scripts_event(self, session: str, name: str, params: Json) -> None:
        self.events.add(session, name, params)
        self.requests[session].note(name, params)
        match name:
            case "Page.javascriptDialogOpening":
                self._dialogs[session] = self._tasks.start(self._dismiss(session, params["type"]))
            case "Page.javascriptDialogClosed" if session in self._dialogs:
                self._dialogs.pop(session).cancel()
            case "Inspector.targetCrashed":
                self.connection.fail_session(session, "the page crashed")
            case "Target.detachedFromTarget":
                self.connection.fail_session(params["sessionId"], "the page is closed")
                self.requests.pop(params["sessionId"], None)

    async def _dismiss(self, session: str, kind: str) -> None:
        await asyncio.sleep(_DIALOG_SECONDS)
        await self._try("Page.handleJavaScriptDialog", {"accept": kind == "beforeunload"}, session)

    async def _unstick(self, session: str) -> None:
        """Or a page that the script keeps would cost every later cycle too."""
        await self._try("Page.stopLoading", None, session)
        with contextlib.suppress(SpywebError):
            try:
                probe = self.connection.send("Runtime.evaluate", {"expression": "0"}, session)
                await asyncio.wait_for(probe, _DIALOG_SECONDS * 2)
            except TimeoutError:
                await self._try("Runtime.terminateExecution", None, session)
