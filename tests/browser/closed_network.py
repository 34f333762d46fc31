"""The gate's scenario for browsers. It runs where every address is its own loopback."""

import asyncio
import socket
import tempfile
from pathlib import Path

from spyweb_core.browsers import Launch
from spyweb_core.settings import Settings
from tests.browser.pages import (
    driven,
    new_fetcher,
    new_page,
    remote_chromium,
    rendered,
    scripted,
    titles,
)
from tests.support.resolver import Names
from tests.support.waiting import until
from tests.support.web import Reply, Web, redirect

PUBLIC, PRIVATE, LINK_LOCAL = "93.184.216.34", "127.0.0.1", "169.254.10.10"
NAMES = Names({"public.test": PUBLIC, "inside.test": PRIVATE, "localhost": PRIVATE})
WAYS = ("fetch", "script", "frame", "socket", "worker", "redirect", "beacon")
# Tries each way to each host in the fragment, and then reports.
PROBE = scripted("""
const settled = (target) => new Promise((done) => { target.onload = target.onerror = target.onmessage = done });
const element = (tag, src) => document.body.appendChild(Object.assign(document.createElement(tag), { src }));
Promise.allSettled(location.hash.slice(1).split(',').flatMap((host) => {
    const to = (way) => `http://${host}/end?${way}`;
    const worker = `fetch('${to('worker')}').finally(() => postMessage(0))`;
    navigator.sendBeacon(to('beacon'));
    return [
        fetch(to('fetch')),
        fetch(`/hop?${to('redirect')}`),
        settled(element('script', to('script'))),
        settled(element('iframe', to('frame'))),
        settled(new WebSocket(to('socket').replace('http', 'ws'))),
        settled(new Worker(URL.createObjectURL(new Blob([worker])))),
    ];
}))
    .then(() => location.hash.slice(1).split(',').forEach((host) => open(`http://${host}/end?popup`)))
    .then(() => new Promise((done) => setTimeout(done, 500)))
    .then(() => fetch('/probed')).then(() => add('a'));""")
INSIDE = f"{PRIVATE},localhost,inside.test"
# The address that is opened, and whether its probes get through.
JOURNEYS = [
    (f"http://{PRIVATE}/probe#inside.test", True),
    (f"http://{PRIVATE}/probe#{LINK_LOCAL}", False),
    (f"http://{PRIVATE}/hop?http://public.test/probe#{INSIDE}", False),
    (f"http://public.test/probe#{PRIVATE},[::ffff:127.0.0.1],{LINK_LOCAL}", False),
    (f"http://public.test/probe#{PUBLIC}", True),
]


def check_arrivals(web, url, allowed):
    ways = {request.target.partition("?")[2] for request in web.at("/end")}
    assert ways >= set(WAYS) if allowed else not ways, (url, ways)
    web.requests.clear()


async def render(web):
    async with new_fetcher(NAMES) as fetcher:
        for url, allowed in JOURNEYS + JOURNEYS[:1]:
            assert titles(await fetcher.fetch(rendered(url))) == ["a"], url
            check_arrivals(web, url, allowed)
        for request in (
            rendered("http://public.test/hop?http://inside.test/end"),
            rendered("http://public.test/leave"),
            rendered(f"http://{LINK_LOCAL}/end", chosen_by="script"),
            rendered("http://inside.test/end", chosen_by="page"),
            rendered("http://inside.test/end", reach=0),
            rendered("http://public.test/end", proxy=f"http://{LINK_LOCAL}"),
        ):
            assert "private" in (await fetcher.fetch(request)).message, request.url
        check_arrivals(web, "refused pages", False)
        assert (await fetcher.fetch(rendered("http://inside.test/end"))).reach == 1
        assert (await fetcher.fetch(rendered("http://public.test/end"))).reach == 0
    async with new_fetcher(NAMES, Settings(block_private_networks=True)) as fetcher:
        assert "private" in (await fetcher.fetch(rendered("http://inside.test/end"))).message
    web.requests.clear()


async def launch(web, folder):
    async with new_fetcher(NAMES) as fetcher:
        send = await driven(fetcher, Launch("shop", user_data_dir=folder))
        for url, allowed in JOURNEYS:
            context = await send("Target.createBrowserContext") if "public" in url else {}
            tab = await send("Target.createTarget", url=url, **context)
            await until(lambda: web.at("/probed"))
            await send("Target.closeTarget", **tab)
            check_arrivals(web, url, allowed)
        await check_navigations(web, send, await new_page(send))


async def connect(web, address):
    async with new_fetcher(NAMES) as fetcher:
        send = await driven(fetcher, Launch("shop", ws_url=address))
        for host, allowed in ((PRIVATE, True), (LINK_LOCAL, False)):
            await send("Page.navigate", await new_page(send), url=f"http://{PRIVATE}/probe#{host}")
            await until(lambda: web.at("/probed"))
            ways = {request.target.partition("?")[2] for request in web.at("/end")}
            judged = {"fetch", "script", "frame", "redirect", "beacon"}
            assert ways & judged == (judged if allowed else set()), (host, ways)
            web.requests.clear()
        await check_navigations(web, send, await new_page(send))


async def check_navigations(web, send, page):
    web.requests.clear()
    led_in = await send("Page.navigate", page, url=f"http://{PUBLIC}/hop?http://{PRIVATE}/end")
    assert "private" in led_in["errorText"] and not web.at("/end")
    assert "errorText" not in await send("Page.navigate", page, url=f"http://{PRIVATE}/end")
    web.requests.clear()


assert "eth0" not in dict(socket.if_nameindex()).values(), "this must run in its own namespace"
with (
    Web("0.0.0.0", 80) as server,
    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
):
    server["/hop"] = lambda request: redirect(request.target.partition("?")[2])
    server["/probe"], server["/end"] = PROBE, Reply("0")
    server["/leave"] = scripted("location = 'http://inside.test/end'")
    asyncio.run(render(server))
    asyncio.run(launch(server, profile))
    with remote_chromium("chromium", Path(profile, "remote"), PUBLIC, LINK_LOCAL) as ws_url:
        asyncio.run(connect(server, ws_url))
