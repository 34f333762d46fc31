import time
from email.utils import formatdate

import pytest

from tests.support.running import loaded, scheduled
from tests.support.waiting import until
from tests.support.web import Reply, listing, redirect

INTERVAL = 10**6


@pytest.fixture
def shop(folder, web):
    """Two pages, and so two alerts."""
    web["/1"], web["/2"] = listing(*"abcde"), listing("z")
    urls = [f"{web.url}/1", f"{web.url}/2"]
    folder.job(urls=urls, interval=INTERVAL, webhook={"url": f"{web.url}/hook"})
    return folder


async def backing_off(clock, seconds):
    await until(lambda: clock.pauses == [seconds, *clock.pauses[1:2]] and len(clock.pauses) == 2)


@pytest.mark.parametrize("status", [301, 307, 401, 403, 404, 408, 429, 500, 503])
async def test_a_failed_alert_backs_off_and_keeps_its_place(status, shop, link, clock, web):
    web["/hook"], web["/elsewhere"] = redirect("/elsewhere", status), ""
    async with scheduled(shop, link, clock):
        for pause in (1, 2):
            await backing_off(clock, pause)
            clock.advance(pause)
        await backing_off(clock, 4)
        web["/hook"] = ""
        clock.advance(4)
        await until(lambda: "z" in web.alerted_titles())
    keys = [request.headers["Idempotency-Key"] for request in web.at("/hook")]
    assert keys == [keys[0]] * 4 + [keys[4]]
    assert keys[0] != keys[4]
    assert not web.at("/elsewhere")


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_is_honoured(as_date, shop, link, clock, web):
    value = formatdate(time.time() + 900, usegmt=True) if as_date else "900"
    web["/hook"] = Reply(status=429, headers={"Retry-After": value})
    async with scheduled(shop, link, clock):
        await until(lambda: len(clock.pauses) == 2)
        assert clock.pauses[0] == pytest.approx(900, abs=60)
    assert len(web.at("/hook")) == 1


@pytest.mark.parametrize("status", [400, 410, 422])
async def test_a_rejected_alert_stays_visible_and_blocks_nothing(status, shop, link, clock, web):
    web["/hook"] = lambda request: Reply(status=status if b'"a"' in request.body else 204)
    async with loaded(shop, link, clock) as monitor:
        await monitor.scheduler.run_once(["shop"])
        await monitor.scheduler.deliver_once(None)
        [job] = (await monitor.store.status()).jobs
        [alert] = (await monitor.store.activity("shop")).alerts
    assert web.alerted_titles() == list("abcdez")
    assert (job.health, job.alerts.pending, job.alerts.rejected) == ("warning", 0, 1)
    assert (alert.state, alert.error) == ("rejected", f"the receiver answered {status}")


async def test_a_413_splits_the_payload_in_order(shop, link, clock, web):
    web["/hook"] = lambda request: Reply(status=413 if request.json["item_count"] > 2 else 200)
    async with scheduled(shop, link, clock):
        await until(lambda: "z" in web.alerted_titles())
    accepted = [request.json for request in web.at("/hook") if request.json["item_count"] <= 2]
    assert ["".join(item["title"] for item in each["items"]) for each in accepted] == [
        "ab",
        "c",
        "de",
        "z",
    ]
    assert len({request.headers["Idempotency-Key"] for request in web.at("/hook")}) == 6


async def test_a_413_for_one_item_keeps_it_pending(folder, link, clock, web):
    web["/"], web["/hook"] = listing("a"), Reply(status=413)
    folder.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    async with scheduled(folder, link, clock) as monitor:
        await backing_off(clock, 1)
        assert (await monitor.store.status()).jobs[0].alerts.pending == 1


async def test_a_start_and_a_new_address_each_try_again_at_once(shop, link, clock, web):
    web["/hook"], web["/mended"] = Reply(status=503, headers={"Retry-After": "3600"}), ""
    async with scheduled(shop, link, clock):
        await backing_off(clock, 3600)
    async with scheduled(shop, link, clock) as monitor:
        await backing_off(clock, 3600)
        assert len(web.at("/hook")) == 2
        shop.job(url=f"{web.url}/2", webhook={"url": f"{web.url}/mended"})
        await monitor.local_store.load()
        await until(lambda: web.alerted_titles("/mended") == list("abcdez"))


async def test_a_stalled_receiver_delays_no_other_job(shop, link, clock, web):
    web["/hook"], web["/other"] = web.stall, ""
    async with scheduled(shop, link, clock) as monitor:
        await until(lambda: web.at("/hook"))
        shop.job("other", url=f"{web.url}/2", webhook={"url": f"{web.url}/other"})
        await monitor.local_store.load()
        await until(lambda: web.alerted_titles("/other") == ["z"])
