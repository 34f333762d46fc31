"""The gate's scenario. It runs in a network namespace where every address is its own loopback."""

import asyncio
import socket
from contextlib import aclosing
from urllib.parse import parse_qs, urlencode, urlsplit

from spyweb_core.messages import Alert, Delivery, Request, Response
from spyweb_core.settings import Settings
from spyweb_fetcher.service import HttpFetcher
from tests.support.no_store import no_store
from tests.support.resolver import Names
from tests.support.web import Web, redirect

PUBLIC, PRIVATE, LINK_LOCAL = "93.184.216.34", "127.0.0.1", "169.254.10.10"
NAMES = Names({"public.test": PUBLIC, "inside.test": PRIVATE})

# Who chose the first host, the hosts that redirects lead through, and whether the last is reached.
JOURNEYS = [
    ("config", [PRIVATE], True),
    ("config", [LINK_LOCAL, LINK_LOCAL], True),
    ("config", ["inside.test", PRIVATE], True),
    ("config", [PRIVATE, PUBLIC, "public.test"], True),
    ("config", [PUBLIC, PRIVATE], False),
    ("config", ["public.test", "inside.test"], False),
    ("config", [PUBLIC, "2130706433"], False),
    ("config", [PUBLIC, "[::ffff:127.0.0.1]"], False),
    ("config", [PUBLIC, LINK_LOCAL], False),
    ("config", [PRIVATE, LINK_LOCAL], False),
    ("config", [PRIVATE, PUBLIC, PRIVATE], False),
    ("script", ["inside.test"], True),
    ("script", [LINK_LOCAL], False),
    ("page", ["inside.test"], False),
]


def through(hosts):
    first, *rest = hosts
    return (
        f"http://{first}/hop?{urlencode({'to': through(rest)})}" if rest else f"http://{first}/end"
    )


async def reaches(fetcher, web, hosts, **options):
    before = len(web.at("/end"))
    outcome = await fetcher.fetch(Request(through(hosts), **options))
    arrived = len(web.at("/end")) > before
    assert arrived == isinstance(outcome, Response), outcome
    assert arrived or "private" in outcome.message.lower(), outcome
    return arrived


async def main(web):
    proxy = f"http://{PRIVATE}"
    async with aclosing(HttpFetcher(no_store, Settings(), NAMES)) as fetcher:
        for chooser, hosts, allowed in JOURNEYS:
            assert await reaches(fetcher, web, hosts, chosen_by=chooser) == allowed, hosts
        assert await reaches(fetcher, web, ["public.test", "remote.test"], proxy=proxy)
        assert not await reaches(fetcher, web, ["public.test", "inside.test"], proxy=proxy)
        for scheme in ("http", "socks5"):
            assert not await reaches(fetcher, web, [PUBLIC], proxy=f"{scheme}://{LINK_LOCAL}:80")

    async with aclosing(
        HttpFetcher(no_store, Settings(block_private_networks=True), NAMES)
    ) as fetcher:
        assert await reaches(fetcher, web, ["public.test"])
        assert not await reaches(fetcher, web, ["inside.test"])
        assert not await reaches(fetcher, web, ["public.test"], proxy=f"http://{PUBLIC}")
        result = await fetcher.deliver(Delivery(Alert("key", b"{}"), through([PRIVATE]), {}))
        assert result.error == f"blocked private network address: {PRIVATE}"


assert "eth0" not in dict(socket.if_nameindex()).values(), "this must run in its own namespace"
with Web("0.0.0.0", 80) as server:
    server["/hop"] = lambda request: redirect(parse_qs(urlsplit(request.target).query)["to"][0])
    server["/end"] = ""
    asyncio.run(main(server))
