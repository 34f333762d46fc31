"""The pool: its cap, its fairness, and what it does about pages and browsers that go wrong."""

import asyncio
import threading

import pytest

from spyweb_core.messages import Request, Response
from spyweb_fetcher.browser.turns import Turns
from tests.browser.pages import chromiums, new_fetcher, rendered, scripted, titles
from tests.support.programs import is_alive
from tests.support.socks import SocksProxy
from tests.support.waiting import until


@pytest.fixture
def good(web):
    web["/good"], web["/stall"] = scripted("add('a')"), web.stall
    return rendered(f"{web.url}/good")


async def test_jobs_take_turns_however_many_pages_one_wants():
    turns, order = Turns(1), []

    async def page(job_id):
        async with turns.take(job_id):
            order.append(job_id)
            await asyncio.sleep(0)

    tasks = [asyncio.create_task(page(job_id)) for job_id in "aaaabcxb"]
    await asyncio.sleep(0)
    tasks[6].cancel()
    await asyncio.gather(*tasks, return_exceptions=True)

    assert ("".join(order), turns.taken) == ("aabcaba", 0)


async def test_a_full_pool_holds_up_no_plain_request(web, good):
    release = threading.Event()
    web["/held"] = lambda _: release.wait(60) and scripted("add('a')")
    async with new_fetcher(open_pages=2) as fetcher:
        held = asyncio.gather(*(fetcher.fetch(rendered(f"{web.url}/held")) for _ in range(5)))
        await until(lambda: len(web.at("/held")) == 2)

        assert isinstance(await fetcher.fetch(Request(good.url)), Response)
        assert len(web.at("/held")) == 2
        release.set()
        assert list(map(titles, await held)) == [["a"]] * 5


async def test_a_page_that_loops_or_never_loads_costs_only_its_own_cycle(web, good):
    web["/loop"], web["/late-loop"] = (
        scripted("for (;;);"),
        scripted("setTimeout(() => { for (;;); })"),
    )
    web["/dialogs"], web["/script"] = scripted("for (;;) alert()"), "<script src=/stall></script>"
    web["/on-leaving"] = scripted("add('a'); onpagehide = () => { for (;;); }")
    async with new_fetcher(open_pages=1) as fetcher:
        for path in ("/loop", "/late-loop", "/stall", "/script", "/dialogs"):
            assert (await fetcher.fetch(rendered(web.url + path, timeout=0.5))).kind == "timeout"
            assert titles(await fetcher.fetch(good)) == ["a"], path
        assert titles(await fetcher.fetch(rendered(f"{web.url}/on-leaving"))) == ["a"]
        assert titles(await fetcher.fetch(good)) == ["a"]


@pytest.mark.parametrize("victim", ["browser", "driver", "renderers"])
async def test_a_killed_browser_costs_only_its_open_pages(web, good, victim):
    web["/waiting"] = scripted("fetch('/stall')")
    async with new_fetcher() as fetcher:
        open_page = asyncio.create_task(fetcher.fetch(rendered(f"{web.url}/waiting", timeout=100)))
        await until(lambda: web.at("/stall"))
        assert titles(await fetcher.fetch(good)) == ["a"]  # Leaves a warm tab.
        family = chromiums()
        renderers = [each for each in family if "--type=renderer" in " ".join(each.cmdline())]
        victims = {"browser": family[:1], "driver": [family[0].parent()], "renderers": renderers}
        for process in victims[victim]:
            process.kill()

        assert "browser" in (await asyncio.wait_for(open_page, 60)).message
        assert titles(await fetcher.fetch(good)) == ["a"]
    await until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize(
    "limit", [{"pages_per_browser": 20}, {"memory_bytes": 1}, {"idle_seconds": 0.5}]
)
async def test_a_browser_is_replaced_when_used_heavy_or_idle(good, limit):
    async with new_fetcher(open_pages=4, **limit) as fetcher:
        await fetcher.fetch(good)
        first = chromiums()
        pages = await asyncio.gather(*(fetcher.fetch(good) for _ in range(24)))

        assert list(map(titles, pages)) == [["a"]] * 24
        await until(lambda: not any(map(is_alive, first)))
        assert titles(await fetcher.fetch(good)) == ["a"]
        assert await fetcher.browser_count() == 1


async def test_two_jobs_share_no_cookies_or_storage(web):
    """The first job's page is still open, so nothing has been cleared."""
    web["/stall"] = web.stall
    web["/set"] = scripted("document.cookie = 'a=1'; localStorage.a = 1; fetch('/stall')")
    web["/get"] = scripted("add(`[${document.cookie}${localStorage.length}]`)")
    async with new_fetcher() as fetcher:
        first = asyncio.create_task(fetcher.fetch(rendered(f"{web.url}/set", "first")))
        await until(lambda: web.at("/stall"))

        assert titles(await fetcher.fetch(rendered(f"{web.url}/get", "second"))) == ["[0]"]
        assert web.at("/stall")[0].headers["Cookie"] == "a=1"
        first.cancel()
        await asyncio.wait([first])


async def test_a_socks_proxy_carries_the_page(good):
    async with SocksProxy() as proxy, new_fetcher() as fetcher:
        good.proxy = f"socks5://ann:secret@{proxy.address}"

        assert titles(await fetcher.fetch(good)) == ["a"]
        assert proxy.asked
