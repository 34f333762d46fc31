import asyncio
import math
import time
from contextlib import aclosing

import psutil
import pytest

from spyweb.link import direct
from spyweb.wiring import one_process
from spyweb_core.child import Child
from spyweb_core.errors import ExtractionError, UnavailableError
from spyweb_core.extract import pool
from spyweb_core.extract.pool import Parser
from spyweb_core.fields import Field
from spyweb_core.messages import MIB, Response
from spyweb_core.recipes import Recipe
from spyweb_core.settings import Settings
from spyweb_fetcher import crew
from tests.support.programs import is_alive
from tests.support.waiting import wait_until
from tests.support.web import listing


async def test_a_child_answers_calls_until_it_is_killed():
    child = Child("spyweb_core.extract")
    await child.start()
    extract = child.channels[0].client(Parser).extract
    page = Response(200, "http://shop.test/", listing(*range(20_000)).encode())
    recipe = Recipe(".item", [Field("title", "h2")])
    for found in await asyncio.gather(extract(page, recipe), extract(page, recipe)):
        assert [item.fields["title"] for item in found.items] == list(map(str, range(20_000)))
    with pytest.raises(ExtractionError, match="not a valid CSS selector"):
        await extract(page, Recipe("a >", []))

    open_call = asyncio.ensure_future(extract(page, recipe))
    child.kill()
    with pytest.raises(UnavailableError):
        await open_call


@pytest.mark.parametrize(("padding", "children"), [(0, 1), (MIB, 2)])
async def test_a_backlog_of_large_pages_takes_every_core_at_once(monkeypatch, padding, children):
    monkeypatch.setattr(pool, "BACKLOG_SECONDS", math.inf)
    page = Response(200, "http://shop.test/", listing("a").encode() + b" " * padding)
    recipe = Recipe(".item", [Field("title", "h2")])
    async with aclosing(pool.ExtractorPool(Settings(threads=2))) as parsers:
        found = await asyncio.gather(*(parsers.extractor.extract(page, recipe) for _ in range(20)))
        assert [each.items[0].fields for each in found] == [{"title": "a"}] * 20
        assert len(parsers.workers) == children


def test_children_die_with_their_parent(folder, web):
    web["/"] = listing(*range(2000))
    folder.job(urls=[web.url] * 5000, workers=16)
    monitor = folder.start()
    children = wait_until(psutil.Process(monitor.process.pid).children)
    monitor.kill()
    wait_until(lambda: not any(map(is_alive, children)))


def test_children_end_when_there_is_nothing_to_parse(folder, web):
    web["/"] = listing("a")
    folder.job(url=web.url)
    monitor = folder.start()
    monitor.wait_for_health("ok")
    wait_until(lambda: not psutil.Process(monitor.process.pid).children())


@pytest.mark.parametrize("threads", [1, 3])
async def test_a_large_round_is_shared_out_up_to_the_cap(folder, web, clock, monkeypatch, threads):
    monkeypatch.setattr(crew.Crew, "_is_pressed", lambda *_: True)
    agents, most, others = set(), 0, set(psutil.Process().children())

    def page(request):
        nonlocal most
        children = set(psutil.Process().children()) - others
        most = max(most, len(children))
        if len(agents) < threads - 1:
            agents.update(each.pid for each in children if each.net_connections("tcp"))
            if len(agents) < threads - 1:
                time.sleep(0.05)  # A slow site, until every child has had its turn.
        return listing(request.target[2:])

    web["/"] = page
    folder.job(urls=[f"{web.url}/?{number}" for number in range(1500)], workers=6)
    async with one_process(folder.root, Settings(threads=threads), direct, clock) as monitor:
        await monitor.load()
        [summary] = await monitor.scheduler.run_once(["shop"])
    assert (summary.processed, summary.failed, summary.new) == (1500, 0, 1500)
    assert len(folder.stored()) == len(web.requests) == 1500
    assert most <= threads
    assert len(agents) >= threads - 1


SLOW_REGEX = {"name": "title", "selector": "h2", "regex": "(?:a+)+$|\\w+"}
SLOW_PAGES = {
    "regex": ({"fields": [SLOW_REGEX]}, listing("a" * 60 + "!")),
    "selector": (
        {"selector": ".item, " + "div:has(" * 6 + "i" + ")" * 6},
        "<div>" * 3000,
    ),
}


@pytest.mark.parametrize("cause", SLOW_PAGES)
@pytest.mark.parametrize("hooks", [None, "function on_success() end"], ids=["plain", "hooked"])
def test_a_page_that_would_take_minutes_fails_alone(folder, web, cause, hooks):
    config, slow_page = SLOW_PAGES[cause]
    web["/slow"], web["*"] = slow_page, lambda request: listing(request.path[1:])
    names = ["one", "slow", "two", "three"]
    folder.job(urls=[f"{web.url}/{name}" for name in names], workers=4, **config)
    folder.job("other", url=f"{web.url}/four")
    for job in ("shop", "other") if hooks else ():
        folder.write(f"jobs/{job}/hooks.lua", hooks)
    done = folder.spyweb("run", expect=1, SPYWEB_PARSE_SECONDS="1")
    assert "/slow: reading the page was stopped after 1 s" in done.stderr
    assert "; 1 failed cycle(s)\n" in done.stderr
    stored = folder.stored() + folder.stored("other")
    assert sorted(fields["title"] for fields in stored) == ["four", "one", "three", "two"]
