"""The schedule, in a time that only the test moves."""

import asyncio
import threading

from spyweb.link import direct
from spyweb_store.tables import history
from tests.support.running import loaded, scheduled
from tests.support.waiting import until
from tests.support.web import Reply, listing


async def test_the_interval_starts_when_the_round_ends(folder, link, clock, web):
    release = threading.Event()
    web["/"] = lambda _: release.wait() and listing("a")
    folder.job(url=web.url, interval=60)
    async with scheduled(folder, link, clock):
        await until(lambda: web.requests)
        clock.advance(25)
        release.set()
        await until(lambda: clock.pauses == [60])
        clock.advance(60)
        await until(lambda: len(web.requests) == 2)


async def test_the_schedule_survives_a_restart_unless_the_job_was_edited(folder, link, clock, web):
    web["*"] = listing("a")
    for name in ("kept", "edited"):
        folder.job(name, url=f"{web.url}/{name}", interval=100)
    async with scheduled(folder, link, clock):
        await until(lambda: clock.pauses == [100, 100])

    clock.advance(30)
    kept = folder.root / "jobs/kept/config.toml"
    kept.write_text(kept.read_text() + "# A comment is no edit.\n")
    folder.job("edited", url=f"{web.url}/edited", interval=200)
    async with scheduled(folder, link, clock):
        await until(lambda: clock.pauses == [70, 200])
    assert (len(web.at("/kept")), len(web.at("/edited"))) == (1, 2)


async def test_a_clock_set_back_delays_no_job_past_its_interval(folder, link, clock, web):
    web["/"] = listing("a")
    folder.job(url=web.url, interval=100)
    for _ in range(2):
        async with scheduled(folder, link, clock):
            await until(lambda: clock.pauses == [100])
        clock.advance(-86400)
    assert len(web.requests) == 1


async def test_a_round_cut_short_runs_again_at_once(folder, link, clock, web):
    web["/"] = listing("a")
    folder.job(url=web.url, workers=2, stagger_ms=500, interval=100)
    async with scheduled(folder, link, clock):
        await until(lambda: web.requests)
    async with scheduled(folder, link, clock):
        await until(lambda: len(web.requests) == 2 and clock.pauses == [0.5])


async def test_an_internal_error_does_not_end_a_jobs_schedule(folder, clock, web, monkeypatch):
    web["/"] = listing("a")
    folder.job(url=web.url)
    monkeypatch.setattr(history, "open_round", lambda *_: 1 / 0)
    async with scheduled(folder, direct, clock):
        await until(lambda: clock.pauses == [1])
        monkeypatch.undo()
        clock.advance(1)
        await until(lambda: clock.pauses == [600])
    assert len(folder.stored()) == 1


async def test_enabling_a_job_runs_it_at_once(folder, link, clock, web):
    web["/"] = listing("a")
    async with scheduled(folder, link, clock) as monitor:
        for enabled, pauses in ((True, [600]), (False, []), (True, [600])):
            folder.job(url=web.url, enabled=enabled)
            await monitor.local_store.load()
            await until(lambda pauses=pauses: clock.pauses == pauses)
    assert len(web.requests) == 2


async def test_workers_start_200_ms_apart_with_one_cycle_each(folder, link, clock, web):
    web["/"] = listing("a")
    folder.job(url=web.url, workers=3, stagger_ms=None)
    async with scheduled(folder, link, clock):
        await until(lambda: len(web.requests) == 1 and clock.pauses == [0.2, 0.4])
        clock.advance(0.4)
        await until(lambda: clock.pauses == [600])
    assert (len(web.requests), len(folder.stored())) == (3, 1)


async def test_a_queue_is_first_in_first_out_and_spares_others_a_failure(folder, link, clock, web):
    web["*"], web["/bad"] = lambda request: listing(request.path[1:]), Reply(status=503)
    paths = ["/a", "/bad", "/b", "/a"]
    # The second worker is due only after the queue is empty, and must not be waited for.
    folder.job(
        url=f"{web.url}/ignored",
        urls=[web.url + path for path in paths],
        workers=2,
        stagger_ms=9000,
    )
    async with loaded(folder, link, clock) as monitor:
        [summary] = await monitor.scheduler.run_once(["shop"])
    assert [request.path for request in web.requests] == paths
    assert (summary.processed, summary.failed, summary.new) == (4, 1, 2)


async def test_workers_share_a_queue_at_the_same_time(folder, link, clock, web):
    together = threading.Barrier(4)
    web["*"] = lambda request: listing(f"{request.path[1:]}-{together.wait(30) * 0}")
    folder.job(urls=[f"{web.url}/{n}" for n in range(8)], workers=4)
    async with loaded(folder, link, clock) as monitor, asyncio.timeout(40):
        [summary] = await monitor.scheduler.run_once(["shop"])
    assert (summary.failed, summary.new) == (0, 8)
