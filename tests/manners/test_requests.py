"""How a job's requests are made: retries, pauses, limits, robots.txt, cookies and bodies."""

import asyncio
import time
from contextlib import aclosing
from email.utils import formatdate
from itertools import pairwise

import pytest

from spyweb.link import direct
from spyweb_core.messages import Request
from spyweb_core.settings import Settings
from spyweb_core.sites import Manners, Sites
from spyweb_fetcher import manners
from spyweb_fetcher.service import HttpFetcher
from spyweb_fetcher.turns import retry_after_seconds
from tests.support.running import loaded
from tests.support.waiting import until
from tests.support.web import Reply, Web, free_port, listing, redirect


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(manners, "FIRST_BACKOFF_SECONDS", 0.001)


async def one_round(folder, link, clock, *jobs):
    async with loaded(folder, link, clock) as monitor:
        return (await monitor.scheduler.run_once(list(jobs or ["shop"])))[0]


def in_turn(*replies):
    replies = iter(replies)
    return lambda _: next(replies)


def noting_times(times, page):
    return lambda _: times.append(time.monotonic()) or page


CUT_SHORT = {"Content-Length": "99"}


@pytest.mark.parametrize(
    ("config", "failure", "requests"),
    [
        ({}, Reply(status=503), 3),
        ({}, Reply(status=429), 3),
        ({}, Reply(iter([]), headers=CUT_SHORT), 3),
        ({"retries": 0}, Reply(status=503), 1),
        ({"retries": 4}, Reply(status=502), 5),
        ({}, Reply(status=404), 1),
        ({}, Reply(status=403), 1),
        ({}, redirect("ftp://shop.test/"), 1),
        ({"method": "POST"}, Reply(status=503), 1),
        ({"method": "POST"}, Reply(iter([]), headers=CUT_SHORT), 1),
    ],
)
async def test_only_transient_failures_are_retried(config, failure, requests, folder, clock, web):
    web["/"] = failure
    folder.job(**{"url": web.url, "retries": None, **config})
    assert (await one_round(folder, direct, clock)).failed == 1
    assert len(web.requests) == requests


async def test_a_retry_that_succeeds_is_no_failure(folder, link, clock, web):
    web["/"] = in_turn(Reply(status=502), listing("a"))
    folder.job(url=web.url, retries=1)
    summary = await one_round(folder, link, clock)
    assert (summary.failed, summary.new) == (0, 1)


async def test_a_post_is_repeated_only_if_it_never_left(folder, clock, web):
    dead, tried = f"http://127.0.0.1:{free_port()}/", []
    web["/"] = redirect(dead, 307)
    async with loaded(folder, direct, clock) as monitor:
        sessions = monitor.fetcher._sessions
        send = sessions.send
        sessions.send = lambda *given, **named: tried.append(given[1].port) or send(*given, **named)
        await monitor.fetcher.fetch(Request(dead, "POST", manners=Manners(retries=2)))
        assert len(tried) == 3
        await monitor.fetcher.fetch(Request(web.url, "POST", manners=Manners(retries=2)))
    assert len(web.requests) == 1


async def test_a_scripts_own_request_is_never_retried(folder, clock, web):
    web["/"], web["/api"] = listing("a"), Reply(status=503)
    folder.job(url=web.url, retries=2)
    folder.write(
        "jobs/shop/hooks.lua", f'function before_fetch(r) http_get("{web.url}/api") return r end'
    )
    await one_round(folder, direct, clock)
    assert len(web.at("/api")) == 1


async def test_a_short_retry_after_is_waited_for(folder, link, clock, web):
    times, replies = [], in_turn(Reply(status=429, headers={"Retry-After": "0.3"}), listing("a"))
    web["/"] = lambda request: times.append(time.monotonic()) or replies(request)
    folder.job(url=web.url, retries=1)
    assert (await one_round(folder, link, clock)).new == 1
    assert times[1] - times[0] >= 0.3


async def test_a_long_retry_after_outlasts_rounds_and_restarts(folder, link, clock, web):
    web["/1"], web["/2"] = Reply(status=429, headers={"Retry-After": "3600"}), listing("a")
    with Web() as other:
        other["/"] = listing("b")
        folder.job(urls=[f"{web.url}/1", f"{web.url}/2", other.url], retries=2)
        summary = await one_round(folder, link, clock)
        assert (summary.failed, summary.new, len(web.requests)) == (2, 1, 1)
        clock.advance(3000)
        assert (
            "asked for a pause (Retry-After), 600 s more"
            in (await one_round(folder, link, clock)).error
        )
        assert len(web.requests) == 1
        clock.advance(600)
        web["/1"] = listing("c")
        assert (await one_round(folder, link, clock)).new == 2


async def test_fetchers_share_a_pause_and_ask_the_store_nothing_otherwise(folder, link, clock, web):
    web["/"], web["/busy"] = "", Reply(status=503, headers={"Retry-After": "99"})
    async with loaded(folder, link, clock) as monitor:
        sites, turns = monitor.connect(Sites), []
        take_turn = sites.take_turn
        sites.take_turn = lambda *given: turns.append(given) or take_turn(*given)
        async with aclosing(HttpFetcher(monitor.connect, Settings())) as second:
            page = Request(web.url, manners=Manners())
            assert ((await second.fetch(page)).status, turns) == (200, [])
            await monitor.fetcher.fetch(Request(f"{web.url}/busy", manners=Manners()))
            await until(lambda: second._politeness._turns._known.paused)
            assert "Retry-After" in (await second.fetch(page)).message


def test_retry_after_as_it_is_written():
    day = "Mon, 04 Jan 2027 10:00:00 GMT"
    values = [
        "120",
        " 1.5",
        "9" * 400,
        "-1",
        "soon",
        day.replace("10:00", "10:02"),
        "1 Jan 99999999999 1:1",
    ]
    assert [retry_after_seconds(each, day) for each in values] == [
        120,
        1.5,
        86400,
        None,
        None,
        120,
        None,
    ]
    assert retry_after_seconds(formatdate(0)) == 0


async def test_a_limit_covers_other_jobs_redirects_retries_and_scripts(folder, link, clock, web):
    times = []
    web["/moved"] = noting_times(times, redirect("/a"))
    web["/a"], web["/bad"] = (
        noting_times(times, listing("a")),
        noting_times(times, Reply(status=500)),
    )
    folder.job(urls=[f"{web.url}/moved"] * 2, workers=2, rate_limit=20)
    folder.job("other", url=f"{web.url}/bad", retries=2)
    folder.write(
        "jobs/other/hooks.lua", f'function before_fetch(r) http_get("{web.url}/a") return r end'
    )
    async with loaded(folder, link, clock) as monitor:
        sites, turns = monitor.connect(Sites), []
        take_turn = sites.take_turn
        sites.take_turn = lambda *given: turns.append(given) or take_turn(*given)
        started = time.monotonic()
        await monitor.scheduler.run_once(["shop", "other"])
    assert len(turns) == len(times) == 8
    assert all(at - started >= number / 20 for number, at in enumerate(sorted(times)))


async def test_waiting_for_a_turn_is_not_part_of_the_timeout(folder, clock, web):
    web["/"], web["/end"] = redirect("/end"), ""
    request = Request(web.url, timeout=0.9, manners=Manners(rate_limit=1))
    async with loaded(folder, direct, clock) as monitor:
        assert (await monitor.fetcher.fetch(request)).status == 200


async def test_turns_are_evenly_spaced(folder, link, clock):
    async with loaded(folder, link, clock) as monitor:
        sites = monitor.connect(Sites)
        waits = [(await sites.take_turn("shop.test", 0.001)).wait for _ in range(4)]
        assert (await sites.take_turn("other.test", 0.001)).wait == 0
    assert all(1000 <= later - earlier <= 1030 for earlier, later in pairwise(waits))


ROBOTS = "\ufeffUser-agent: *\r\nDisallow: /private\r\n\r\nUser-agent: Mine\r\nDisallow: /open\r\n"


@pytest.mark.parametrize(
    ("config", "robots", "fetched"),
    [
        ({"robots": False}, ROBOTS, ["/moved", "/open", "/private", "/private"]),
        ({}, ROBOTS, ["/moved", "/open", "/robots.txt"]),
        ({}, "User-agent: spyweb\nDisallow: /", ["/robots.txt"]),
        (
            {"headers": {"User-Agent": "Mine/1.0"}},
            ROBOTS,
            ["/moved", "/private", "/private", "/robots.txt"],
        ),
        ({}, Reply(ROBOTS, status=404), ["/moved", "/open", "/private", "/private", "/robots.txt"]),
        ({}, Reply(status=503), ["/robots.txt"]),
    ],
)
async def test_robots_txt(config, robots, fetched, folder, clock, web):
    web["*"], web["/robots.txt"], web["/moved"] = listing("a"), robots, redirect("/private")
    urls = [f"{web.url}/{path}" for path in ("open", "private", "moved")]
    folder.job(**{"urls": urls, "workers": 3, "robots": True, "retries": 0, **config})
    summary = await one_round(folder, direct, clock)
    assert sorted(request.path for request in web.requests) == fetched
    assert summary.error is None or "robots.txt" in summary.error


async def test_kept_cookies_survive_restarts_and_belong_to_their_job(folder, link, clock, web):
    def setting(*cookies):
        return Reply(listing("a"), headers=[("Set-Cookie", cookie) for cookie in cookies])

    web["/other"] = setting("other=1")
    web["/"] = in_turn(
        setting("session=1; HttpOnly", "cart=x; Max-Age=999", "far=1; Path=/far", "safe=1; Secure"),
        setting("cart=; Max-Age=0", "session=2", "foreign=1; Domain=shop.test"),
        setting(),
    )
    folder.job(url=web.url, keep_cookies=True, headers={"Cookie": "mine=1"})
    folder.job("other", url=f"{web.url}/other")
    for _ in range(3):
        await one_round(folder, link, clock, "shop", "other")
    assert [set(each.headers["Cookie"].split("; ")) for each in web.at("/")] == [
        {"mine=1"},
        {"mine=1", "session=1", "cart=x"},
        {"mine=1", "session=2"},
    ]
    assert [each.headers["Cookie"] for each in web.at("/other")] == [None] * 3


FORM, JSON = "application/x-www-form-urlencoded", "application/json"


@pytest.mark.parametrize("hooks", ["", "function before_fetch(r) r.headers.X = 'y' return r end"])
@pytest.mark.parametrize(
    ("config", "sent"),
    [
        ({"body": {"q": "é", "Page": 1}}, ("POST", JSON, '{"q":"é","Page":1}')),
        ({"body": "q=lamp", "method": " put"}, ("PUT", FORM, "q=lamp")),
        ({"body": ' {"a": 1}'}, ("POST", JSON, ' {"a": 1}')),
        (
            {"body": {"q": ["a b", True]}, "headers": {"content-type": FORM}},
            ("POST", FORM, "q=a+b&q=true"),
        ),
    ],
)
async def test_method_and_body(config, sent, hooks, folder, clock, web):
    web["/"], web["/results"] = redirect("/results", 303), listing("a")
    folder.job(url=web.url, **config)
    if hooks:
        folder.write("jobs/shop/hooks.lua", hooks)
    await asyncio.wait_for(one_round(folder, direct, clock), 40)
    first, second = web.requests
    assert (first.method, *first.headers.get_all("Content-Type"), first.body.decode()) == sent
    assert (second.method, second.headers["Content-Type"], second.body) == ("GET", None, b"")
