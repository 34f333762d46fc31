"""Judges the requests of a script's pages, which wait for it on a CDP session of our own."""

from collections import deque

from spyweb_core.browsers import BrowserError
from spyweb_fetcher.browser.page_gate import PageGate, Place
from spyweb_fetcher.browser.protocol import Json
from spyweb_fetcher.failures import NETWORK_FAILURES, describe
from spyweb_fetcher.gate import Reach
from spyweb_fetcher.target import Target

_MAX_EXPECTED = 100
_ANY_HTTP = {"urlPattern": "http*"}
_TURNED_AWAY = ("BLOCKED_BY_CLIENT", "SOCKS_CONNECTION_FAILED")


class Guard:
    def __init__(self, gate: PageGate, *, behind_proxy: bool) -> None:
        self.gate = gate
        self.pages: set[str] = set()
        self._behind_proxy = behind_proxy
        # Where the script has sent pages that have yet to ask.
        self._expected: deque[tuple[str, Place]] = deque(maxlen=_MAX_EXPECTED)

    @property
    def patterns(self) -> Json:
        """For Fetch.enable. The gate's proxy can judge all but where a page itself goes."""
        return {"patterns": [{"resourceType": "Document"} if self._behind_proxy else _ANY_HTTP]}

    async def expect(self, url: str) -> None:
        """An address that the script gives may be private, whatever page the tab shows."""
        try:
            place = await self.gate.locate(url, Reach.PRIVATE)
        except NETWORK_FAILURES as error:
            raise BrowserError(describe(error, 0).message) from None
        self._expected.append((str(Target.parse(url).url), place))
        self.gate.failures.clear()

    def explained(self, navigation: Json) -> Json:
        """The result of a navigation, with our reason if it was we who stopped it."""
        if navigation.get("errorText", "").endswith(_TURNED_AWAY) and self.gate.failures:
            return navigation | {"errorText": next(reversed(self.gate.failures.values())).message}
        return navigation

    async def verdict(self, paused: Json) -> tuple[str, Json]:
        """The command that answers a Fetch.requestPaused."""
        which = {"requestId": paused["requestId"]}
        try:
            await self._admit(paused)
        except NETWORK_FAILURES as error:
            self.gate.failures["", 0] = describe(error, 0)
            return "Fetch.failRequest", which | {"errorReason": "BlockedByClient"}
        return "Fetch.continueRequest", which

    async def _admit(self, paused: Json) -> None:
        frame, url = paused["frameId"], paused["request"]["url"]
        target = Target.parse(url)  # Refuses all but http and https.
        if paused["resourceType"] != "Document" or frame not in self.pages:
            if not self._behind_proxy:
                await self.gate.route(target.host, target.url.port or 0)
        elif named := next((each for each in self._expected if each[0] == str(target.url)), None):
            self._expected.remove(named)
            self.gate.show(frame, named[1])
        else:
            await self.gate.follow(frame, url)
