"""The gate's rule for pages in a browser: none may reach further inside than it stands itself."""

from collections.abc import Callable
from dataclasses import dataclass

from aiohttp.abc import AbstractResolver

from spyweb_core.messages import FetchError
from spyweb_fetcher import gate
from spyweb_fetcher.failures import RuleError
from spyweb_fetcher.gate import BlockedError, Reach
from spyweb_fetcher.target import Target


@dataclass(frozen=True)
class Network:
    resolver: AbstractResolver
    block_private: bool


@dataclass(frozen=True)
class Place:
    host: str
    port: int
    # Empty for a name that is resolved elsewhere.
    addresses: tuple[str, ...]

    @property
    def level(self) -> Reach:
        return min(self._levels, default=Reach.PUBLIC)

    def lies_within(self, reach: Reach) -> bool:
        return all(level <= reach for level in self._levels)

    @property
    def _levels(self) -> list[Reach]:
        return [gate.reach_needed(address) or Reach.PUBLIC for address in self.addresses]


class PageGate:
    """Admits the places that its tabs show, and others as far as the outermost page yet shown."""

    def __init__(self, network: Network, proxy: str | None, *, remote: bool = False) -> None:
        if network.block_private and proxy:
            raise BlockedError("proxies are refused while SPYWEB_BLOCK_PRIVATE_NETWORKS is on")
        self.proxy = proxy
        self.reach = Reach.PRIVATE
        # Chromium reports only that it was turned away. This is why, by host and port.
        self.failures: dict[tuple[str, int], FetchError] = {}
        self.on_change: Callable[[], None] = lambda: None
        # A proxy, or a browser on another machine, may know names that we do not.
        self._resolved_elsewhere = remote or bool(proxy)
        self._network = network
        self._shown: dict[str, Place] = {}

    async def locate(self, url: str, reach: Reach) -> Place:
        target = Target.parse(url)
        return await self.resolve(target.host, target.url.port or 0, reach)

    async def resolve(self, host: str, port: int, reach: Reach) -> Place:
        addresses = await gate.addresses_of(host, self._network.resolver)
        for address in addresses:
            gate.check(address, Reach.PUBLIC if self._network.block_private else reach)
        return Place(host, port, tuple(addresses))

    def show(self, tab: str, place: Place) -> None:
        """The addresses are kept, so that a second lookup cannot make the page a public one."""
        if not place.addresses and not self._resolved_elsewhere:
            raise RuleError(f"cannot resolve {place.host}", "dns")
        self._shown[tab] = place
        self.reach = min(self.reach, place.level)
        self.on_change()

    async def follow(self, tab: str, url: str) -> None:
        """The page sends its tab elsewhere, by a redirect, a link or a script."""
        target, here = Target.parse(url), self._shown.get(tab)
        if here and (here.host, here.port) == (target.host, target.url.port):
            return
        reach = self.reach
        if here:
            reach = here.level if here.host == target.host else min(here.level, Reach.PRIVATE)
        self.show(tab, await self.locate(url, reach))

    def forget(self, tab: str) -> None:
        self._shown.pop(tab, None)
        self.on_change()

    async def route(self, host: str, port: int) -> Place:
        """Where a connection goes. Raises BlockedError."""
        for place in self._shown.values():
            if (place.host, place.port) == (host, port):
                return place
        return await self.resolve(host, port, self.reach)

    def admits(self, place: Place) -> bool:
        return place.lies_within(self.reach) or place in self._shown.values()
