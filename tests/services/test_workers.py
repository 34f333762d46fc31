"""Workers go on while their commits wait for the store, within limits that users can rely on."""

import asyncio
import contextlib
import threading

import pytest

from spyweb.link import direct
from spyweb.wiring import one_process
from spyweb_core import relay
from spyweb_core.settings import Settings
from tests.support.web import listing

PAGES = 40


@pytest.fixture
def urls(web):
    web["*"] = lambda request: listing(request.path[1:])
    return [f"{web.url}/{number}" for number in range(PAGES)]


@contextlib.asynccontextmanager
async def round_with_a_stalled_store(folder, clock):
    """Yields a function that waits for so many commits. They go through when the block ends."""
    async with one_process(folder.root, Settings(), direct, clock) as monitor:
        await monitor.load()
        arrivals, go_on, commit = asyncio.Queue(), asyncio.Event(), monitor.local_store.commit

        async def stalled(op, content):
            arrivals.put_nowait(content)
            await go_on.wait()
            return await commit(op, content)

        async def commits(count):
            return [await asyncio.wait_for(arrivals.get(), 30) for _ in range(count)]

        monitor.local_store.commit = stalled
        running = asyncio.ensure_future(monitor.scheduler.run_once(["shop"]))
        try:
            yield commits
            assert not running.done()
        finally:
            go_on.set()
            (summary,) = await running
    assert (summary.complete, summary.processed, summary.new) == (True, PAGES, PAGES)
    assert sorted(int(fields["title"]) for fields in folder.stored()) == list(range(PAGES))


@pytest.mark.parametrize("hooks", [None, "function filter_item(item) return item end"])
async def test_a_slow_store_holds_up_no_fetch_but_does_the_round(folder, clock, urls, hooks):
    folder.job(urls=urls, workers=2)
    if hooks:
        folder.write("jobs/shop/hooks.lua", hooks)
    async with round_with_a_stalled_store(folder, clock) as commits:
        assert len({commit.url for commit in await commits(PAGES)}) == PAGES


async def test_only_so_many_bytes_of_pages_wait(folder, clock, urls, monkeypatch):
    monkeypatch.setattr(relay, "MAX_HELD_BYTES", 100_000)
    folder.job(urls=urls, workers=2)
    async with round_with_a_stalled_store(folder, clock) as commits:
        assert [commit.can_wait for commit in await commits(6)] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("config", "hooks"),
    [
        ({"workers": 1}, None),
        ({"workers": 2, "next_page": "a.next"}, None),
        ({"workers": 2}, "function on_finally(ctx) end"),
    ],
)
async def test_a_worker_with_more_to_do_waits_for_its_commit(folder, clock, urls, config, hooks):
    folder.job(urls=urls, **config)
    if hooks:
        folder.write("jobs/shop/hooks.lua", hooks)
    async with round_with_a_stalled_store(folder, clock) as commits:
        assert not any(commit.can_wait for commit in await commits(config["workers"]))


def test_no_two_cycles_fetch_as_one_worker(folder, web, urls):
    fetching, clashes, three_at_once = set(), [], threading.Barrier(3, timeout=30)

    def page(request):
        worker = request.headers["X-Worker"]
        clashes.append(worker in fetching)
        fetching.add(worker)
        three_at_once.wait()
        fetching.discard(worker)
        return listing(request.path[1:])

    web["*"] = page
    folder.job(urls=urls[:39], workers=3)
    folder.write(
        "jobs/shop/hooks.lua",
        """function before_fetch(request, ctx)
             request.headers["X-Worker"] = tostring(ctx.worker_id)
             return request
           end""",
    )
    assert len(folder.new_titles()) == 39
    assert {request.headers["X-Worker"] for request in web.requests} == {"1", "2", "3"}
    assert not any(clashes)
