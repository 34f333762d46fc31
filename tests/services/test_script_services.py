"""The Protocols that scripts lean on: UserData, Files and HookRunner."""

import asyncio
import threading

import pytest

from spyweb.wiring import workbench
from spyweb_core.errors import RefusedError
from spyweb_core.messages import EndpointRequest, SqlResult
from spyweb_core.settings import Settings
from spyweb_store.user_data.session import Session
from tests.support.running import loaded
from tests.support.waiting import until
from tests.support.web import listing


@pytest.fixture
async def outside(folder, link):
    async with workbench(folder.root, folder.root / "data", Settings(), link) as (_, outside):
        yield outside


async def test_a_repeated_write_is_done_once(outside):
    data, files = outside.user_data, outside.files
    for _ in range(2):
        assert await data.increment("1", "n", 5, 1) == 6
        await data.execute("2", "vm", "CREATE TABLE t (x)", [])
        inserted = await data.execute("3", "vm", "INSERT INTO t VALUES (?) RETURNING x", [b"\xff"])
        assert inserted == SqlResult(["x"], [[b"\xff"]], 1)
        await files.write_data("4", "jobs/a", "out.txt", b"once", True)
    assert await data.get_value("", "n") == "6"
    assert (await data.execute("5", "vm", "SELECT count(*) FROM t", [])).rows == [[1]]
    assert await files.read_data("jobs/a", "out.txt", False) == b"once"


async def test_errors_keep_their_kind_and_large_values_arrive_whole(outside):
    with pytest.raises(RefusedError, match="no such table: t"):
        await outside.user_data.execute("1", "vm", "SELECT * FROM t", [])
    content = bytes(range(256)) * 4096 * 9
    await outside.files.write_data("2", "", "big.txt", content, False)
    assert await outside.files.read_data("", "big.txt", True) == content


async def test_a_secret_loses_the_line_break_of_the_file_that_it_came_from(outside, monkeypatch):
    monkeypatch.setenv("SPYWEB_TOKEN", "abc\r\n")
    assert await outside.user_data.environment_value("SPYWEB_TOKEN") == "abc"


async def test_a_write_does_not_queue_behind_slow_reads(outside, folder, monkeypatch):
    data, release = outside.user_data, threading.Event()
    read, blocked = Session.read, []

    def held_read(session, op, *arguments):
        if op != "write":
            blocked.append(op)
            release.wait()
        return read(session, op, *arguments)

    monkeypatch.setattr(Session, "read", held_read)
    # The last of these takes the thread that the write's own first look gives up.
    calls = [("write", "CREATE TABLE t (x)"), *((f"read{n}", "SELECT 1") for n in range(16))]
    running = asyncio.gather(*(data.execute(op, op, sql, []) for op, sql in calls))
    try:
        await until(lambda: len(blocked) == 16 and folder.sql("PRAGMA table_info(t)"))
    finally:
        release.set()
    await running


async def test_a_round_runs_once_however_often_it_is_asked_for(folder, link, clock, web):
    web["/"] = listing("a")
    folder.job(url=web.url)
    folder.write("jobs/shop/hooks.lua", "")
    async with loaded(folder, link, clock) as monitor:
        round_ = await monitor.store.begin_round("round", "shop")
        summaries = await asyncio.gather(*(monitor.hookrunner.run_round(round_) for _ in range(2)))
        summaries.append(await monitor.hookrunner.run_round(round_))
    assert ([summary.new for summary in summaries], len(web.requests)) == ([1, 1, 1], 1)


async def test_a_stopped_round_that_never_ends_is_abandoned(folder, link, clock, web):
    web["/"] = ""
    folder.job(url=web.url)
    folder.write("jobs/shop/hooks.lua", "function after_fetch() sleep(1e9) end")
    async with loaded(folder, link, clock) as monitor:
        round_ = await monitor.store.begin_round("round", "shop")
        running = asyncio.ensure_future(monitor.hookrunner.run_round(round_))
        await until(lambda: web.requests)
        await monitor.hookrunner.stop_round("round")
        await until(lambda: clock.pauses == [300])
        clock.advance(300)
        assert not (await running).complete


async def test_an_endpoint_answers(folder, link, clock):
    folder.write("server/init.lua", "function post:echo() return self.body end")
    request = EndpointRequest(False, "echo", "POST", "/api/v/echo", [], {}, {}, b"\xff", "::1")
    async with loaded(folder, link, clock) as monitor:
        assert (await monitor.hookrunner.handle(request)).body == b"\xff"
