import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb.link import direct
from spyweb_core.operations import new_op
from spyweb_core.timing import Timing, next_start
from spyweb_scheduler import timetable
from tests.support.running import scheduled
from tests.support.waiting import until
from tests.support.web import listing

BERLIN = ZoneInfo("Europe/Berlin")
HOUR = 3600
# The test clock starts on Friday, 15 January 2027, at 08:00 UTC.


def after(moment, cron=None, hours=()):
    timing = Timing(60, cron, tuple(hours), "europe/berlin")
    due = next_start(timing, datetime.fromisoformat(moment).timestamp())
    return datetime.fromtimestamp(due, BERLIN).strftime("%m-%d %H:%M%z")[:-2]


@pytest.mark.parametrize(
    ("cron", "finished", "due"),
    [
        ("30 8 * * mon-fri", "2027-01-15 08:30+01", "01-18 08:30+01"),
        ("@Daily", "2027-01-15 08:30+01", "01-16 00:00+01"),
        ("0 9 * * *", "2027-03-27 09:00+01", "03-28 09:00+02"),
        ("30 2 * * *", "2027-03-27 02:30+01", "03-28 03:00+02"),
        ("30 2 * * *", "2027-10-31 02:30+02", "11-01 02:30+01"),
        ("30 2 * * *", "2027-10-31 02:10+01", "11-01 02:30+01"),
        ("*/30 * * * *", "2027-10-31 02:30+02", "10-31 02:00+01"),
    ],
)
def test_cron(cron, finished, due):
    assert after(finished, cron) == due


@pytest.mark.parametrize(
    ("hours", "finished", "due"),
    [
        (["08:00-20:00"], "2027-01-15 19:58+01", "01-15 19:59+01"),
        (["08:00-20:00"], "2027-01-15 19:59+01", "01-16 08:00+01"),
        (["8am – 8 PM"], "2027-01-15 19:59+01", "01-16 08:00+01"),
        (["22:00-06:00"], "2027-01-15 05:00+01", "01-15 05:01+01"),
        (["22:00-06:00"], "2027-01-15 06:00+01", "01-15 22:00+01"),
        (["Fri 22:00-06:00"], "2027-01-16 05:00+01", "01-16 05:01+01"),
        (["Mon-Fri 9-17"], "2027-01-15 17:00+01", "01-18 09:00+01"),
        (
            ["09:00-17:00 weekdays", "Saturday, Sunday: 12:00-24:00"],
            "2027-01-15 17:00+01",
            "01-16 12:00+01",
        ),
        (["sun-mon"], "2027-01-15 17:00+01", "01-17 00:00+01"),
        (["08:00-20:00"], "2027-03-27 21:00+01", "03-28 08:00+02"),
        (["02:30-04:00"], "2027-03-27 21:00+01", "03-28 03:00+02"),
        (["08:00-20:00"], "2027-10-30 21:00+02", "10-31 08:00+01"),
    ],
)
def test_active_hours(hours, finished, due):
    assert after(finished, hours=hours) == due


def test_cron_ticks_only_inside_active_hours():
    assert after("2027-01-15 19:45+01", "*/15 * * * *", ["08:10-20:00"]) == "01-16 08:15+01"


@given(
    st.sampled_from(["2027-03-27", "2027-10-30"]),
    st.integers(0, 2880),
    st.integers(0, 23),
    st.integers(1, 23),
)
def test_active_hours_agree_with_watching_the_clock(day, minutes, opens, length):
    start = datetime.fromisoformat(day).replace(tzinfo=BERLIN).timestamp() + minutes * 60
    moments = range(int(start), int(start) + 72 * HOUR, 60)
    first = next(
        at for at in moments if (datetime.fromtimestamp(at, BERLIN).hour - opens) % 24 < length
    )
    timing = Timing(60, None, (f"{opens}:00-{(opens + length) % 24}:00",), "Europe/Berlin")
    assert next_start(timing, None, start) == first


async def test_a_cron_job_waits_for_its_time_and_makes_up_a_missed_one(folder, link, clock, web):
    web["/"] = listing("a")
    folder.job(url=web.url, cron="0 9 * * *", timezone="UTC")
    async with scheduled(folder, link, clock):
        await until(lambda: clock.pauses == [HOUR])
        assert not web.requests
        clock.advance(HOUR)
        await until(lambda: clock.pauses == [24 * HOUR])
    clock.advance(73 * HOUR)
    async with scheduled(folder, link, clock):
        await until(lambda: clock.pauses == [23 * HOUR])
    assert len(web.requests) == 2


async def test_a_sleep_of_the_machine_is_noticed(folder, clock, web, monkeypatch):
    monkeypatch.setattr(timetable, "CLOCK_CHECK_SECONDS", 0.05)
    web["/"] = listing("a")
    folder.job(url=web.url, interval=HOUR, active_hours="08:00-20:00", timezone="UTC")

    def sleep(seconds):
        """The clock moves, and timers do not."""
        clock._now += seconds
        clock._sleepers = {alarm: due + seconds for alarm, due in clock._sleepers.items()}

    async with scheduled(folder, direct, clock):
        await until(lambda: clock.pauses == [HOUR])
        sleep(2 * HOUR)
        await until(lambda: len(web.requests) == 2 and clock.pauses == [HOUR])
        sleep(12 * HOUR)
        await until(lambda: clock.pauses == [10 * HOUR])
    assert len(web.requests) == 2


async def test_a_requested_round_starts_at_once_or_after_the_running_one(folder, link, clock, web):
    release = threading.Event()
    web["/"] = lambda _: release.wait() and listing("a")
    folder.job(url=web.url, active_hours="20:00-21:00", timezone="UTC")
    async with scheduled(folder, link, clock) as monitor:
        await until(lambda: clock.pauses == [12 * HOUR])
        await monitor.store.request_round(new_op(), "shop")
        await until(lambda: web.requests)
        await monitor.store.request_round(new_op(), "shop")
        release.set()
        await until(lambda: len(web.requests) == 2 and clock.pauses == [12 * HOUR])


async def test_jobs_that_are_due_together_are_spread(folder, clock, web, monkeypatch):
    monkeypatch.setattr(timetable, "STARTED_AT_ONCE", 2)
    web["/"] = listing("a")
    for name in "abcde":
        folder.job(name, url=web.url, interval=60)
    async with scheduled(folder, direct, clock):
        await until(lambda: clock.pauses == [0.01, 0.02, 0.03, 60, 60])
    assert len(web.requests) == 2
