"""Links at the gate. It runs in a network namespace where every address is its own loopback."""

import asyncio
import socket
from contextlib import aclosing

from spyweb_core.job import Job
from spyweb_core.messages import Response
from spyweb_core.requests import MADE_BY_A_SCRIPT, link_request, page_request
from spyweb_core.settings import Settings
from spyweb_fetcher.service import HttpFetcher
from tests.support.no_store import no_store
from tests.support.resolver import Names
from tests.support.web import Web

PUBLIC, PRIVATE, LINK_LOCAL = "93.184.216.34", "127.0.0.1", "169.254.10.10"
NAMES = Names({"public.test": PUBLIC, "inside.test": PRIVATE})
# The page's host, its link's, and whether that is reached.
LINKS = [
    (PUBLIC, "public.test", True),
    (PUBLIC, PRIVATE, False),
    ("public.test", "inside.test", False),
    ("inside.test", "inside.test", True),
    (PRIVATE, PUBLIC, True),
    (PRIVATE, LINK_LOCAL, False),
    (LINK_LOCAL, LINK_LOCAL, True),
]


async def reaches(fetcher, job, host, reach, proxy=None):
    request = link_request(job, f"http://{host}/link", reach, detail=True)
    request.proxy = proxy
    outcome = await fetcher.fetch(request)
    assert isinstance(outcome, Response) or "private" in outcome.message, outcome
    return isinstance(outcome, Response)


async def main(web):
    async with aclosing(HttpFetcher(no_store, Settings(), NAMES)) as fetcher:
        for proxy in (None, f"http://{PRIVATE}"):
            for page, link, allowed in LINKS:
                job = Job("a", url=f"http://{page}/", next_page="a", body="b", headers={"X": "y"})
                request = page_request(job, job.url)
                request.proxy = proxy
                reach = (await fetcher.fetch(request)).reach
                assert await reaches(fetcher, job, link, reach, proxy) == allowed, (
                    page,
                    link,
                    proxy,
                )
                if allowed:
                    last = web.requests[-1]
                    assert (last.body, last.headers["X"]) == (b"", "y" if page == link else None)
        job = Job("a", url="http://inside.test/")
        assert await reaches(fetcher, job, "inside.test", MADE_BY_A_SCRIPT)
        assert not await reaches(fetcher, job, PRIVATE, MADE_BY_A_SCRIPT)


assert "eth0" not in dict(socket.if_nameindex()).values(), "this must run in its own namespace"
with Web("0.0.0.0", 80) as server:
    server["*"] = ""
    asyncio.run(main(server))
