"""Kills in a round so large that, on an idle machine, child processes run its cycles."""

import random
from contextlib import suppress

import psutil
import pytest

from bench import site
from tests.support.programs import need
from tests.support.waiting import wait_until

PAGES, ITEMS, KILLS = 3000, 3, 6


@pytest.mark.parametrize("tracking", [{}, {"key": ["link"], "alert_on": ["new", "gone"]}])
def test_every_item_is_stored_and_alerted_once(tracking, folder, web, tmp_path):
    need("nginx")
    site.write_pages(tmp_path / "site", 1, PAGES, ITEMS)
    dice = random.Random(1)

    def stored():
        return folder.sql("SELECT count(*) FROM records")[0][0]

    with site.serving(tmp_path / "site") as address:
        urls = [f"{address}/{number}.html" for number in range(PAGES)]
        folder.spyweb("run")  # Makes the tables.
        folder.job(urls=urls, workers=32, webhook={"url": f"{web.url}/hook"}, **tracking)
        monitor = folder.spawn(["start", "-n"], 0, SPYWEB_THREADS="2")
        marks = sorted(dice.sample(range(PAGES * ITEMS * 3 // 4), KILLS))
        for number, mark in enumerate(marks):
            wait_until(lambda mark=mark: stored() > mark, 120)
            if number % 3 == 2:
                monitor.kill()
                monitor = folder.spawn(["start", "-n"], 0, SPYWEB_THREADS="2")
                continue
            for child in psutil.Process(monitor.process.pid).children()[:1]:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        wait_until(lambda: folder.sql("SELECT 1 FROM _spyweb_jobs WHERE rounds"), 120)
        monitor.stop()
        assert folder.new_items() == []

    links = [fields["link"] for fields in folder.stored()]
    assert len(links) == len(set(links)) == PAGES * ITEMS
    alerts = {each.headers["Idempotency-Key"]: each.json for each in web.at("/hook")}.values()
    assert sorted(item["link"] for alert in alerts for item in alert["items"]) == sorted(links)
    assert folder.sql("PRAGMA integrity_check") == [("ok",)]
