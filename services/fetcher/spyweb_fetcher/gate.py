"""The one gate that decides which addresses outbound traffic may reach."""

import socket
from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult

_NAT64 = ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ip_network("::/96")
# Cloud metadata services that stand outside the link-local ranges.
_METADATA = (ip_address("fd00:ec2::254"), ip_address("100.100.100.200"))


class Reach(IntEnum):
    """Each level includes the ones before it."""

    PUBLIC = 0
    PRIVATE = 1
    LINK_LOCAL = 2


REACH_OF_CHOOSER = {"config": Reach.LINK_LOCAL, "script": Reach.PRIVATE, "page": Reach.PUBLIC}


class BlockedError(Exception):
    """Not an OSError, so that aiohttp passes it on as it is."""


@lru_cache(maxsize=4096)
def reach_needed(host: str) -> Reach | None:
    """None for a host that is a name, which says nothing until it is resolved."""
    try:
        address = _unwrapped(ip_address(host.strip("[]")))
    except ValueError:
        return None
    if address.is_link_local or address in _METADATA:
        return Reach.LINK_LOCAL
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    special = address.is_multicast or address.is_reserved or site_local
    return Reach.PUBLIC if address.is_global and not special else Reach.PRIVATE


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64 or (address in _IPV4_COMPATIBLE and int(address) > 1):
        return IPv4Address(address.packed[-4:])
    teredo_client = address.teredo[1] if address.teredo else None
    return address.ipv4_mapped or address.sixtofour or teredo_client or address


def check(host: str, reach: Reach) -> None:
    if (reach_needed(host) or Reach.PUBLIC) > reach:
        raise BlockedError(f"blocked private network address: {host.strip('[]')}")


class GatedResolver(AbstractResolver):
    """Checks the very addresses that get connected to, so a second lookup cannot differ."""

    def __init__(self, resolver: AbstractResolver, reach: Reach) -> None:
        self._resolver = resolver
        self._reach = reach

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        for result in results:
            check(result["host"], self._reach)
        return results

    async def close(self) -> None:
        pass  # The shared resolver belongs to whoever made it.


async def addresses_of(host: str, resolver: AbstractResolver) -> list[str]:
    """As far as this machine can tell; a proxy may know names that it does not."""
    if reach_needed(host) is not None:
        return [host]
    try:
        return [result["host"] for result in await resolver.resolve(host, 0, socket.AF_UNSPEC)]
    except OSError:
        return []
