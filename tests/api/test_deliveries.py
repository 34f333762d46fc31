import json

import pytest

from spyweb_core.alerts import default_payload, notice_payload
from spyweb_core.messages import AlertCounts, CycleReport, DeliveryResult, Item, Lane, Notice
from spyweb_core.operations import new_op
from spyweb_store.tables import outbox, sent
from tests.support.waiting import wait_until
from tests.support.web import Reply, listing

LOG = "/api/jobs/shop/deliveries"
LANE = Lane("shop", "webhook")


@pytest.fixture
async def shop(api):
    await api.job(webhook={"url": "http://127.0.0.1:1/"})
    return api


async def queue(api, key, items=1, held=False, payload=None):
    payload = payload or default_payload("shop", [Item({"n": str(n)}) for n in range(items)])
    await api.database.writer.write(
        new_op(), lambda sql: outbox.add(sql, key, "shop", "webhook", payload, held=held)
    )


async def settle(api, key, outcome):
    error = None if outcome == "delivered" else f"said {outcome}"
    return await api.monitor.store.settle(new_op(), key, DeliveryResult(outcome, error))


async def states(api):
    return {alert["key"]: alert["state"] for alert in (await api.get(LOG))["alerts"]}


def test_from_a_rejection_to_a_delivery(project, web):
    web["/"] = listing("a", "b")
    web["/hook"] = Reply(status=400)
    project.job(url=web.url, webhook={"url": web.url + "/hook"})
    monitor = project.start()

    def alert_once(state):
        return wait_until(lambda: [a for a in monitor.get(LOG)["alerts"] if a["state"] == state])[0]

    def delivered():
        return wait_until(lambda: monitor.get("/api/jobs/shop/activity")["cycles"])[0]["delivered"]

    key = alert_once("rejected")["key"]
    assert delivered() == 0
    web["/hook"] = ""
    assert monitor.request(f"{LOG}/{key}/resend", "POST").status == 202
    assert [each["outcome"] for each in alert_once("delivered")["log"]] == ["rejected", "delivered"]
    assert delivered() == 2
    assert json.loads(monitor.request(f"{LOG}/{key}/resend", "POST").body)["key"] != key
    wait_until(lambda: len(web.at("/hook")) == 3)
    assert {each.body.decode() for each in web.at("/hook")} == {
        monitor.get(f"{LOG}/{key}")["payload"]
    }

    assert monitor.request("/api/jobs/shop/run", "POST").status == 202
    wait_until(lambda: len(monitor.get("/api/overview")["recent"]["shop"]) == 2)
    assert monitor.request("/api/jobs/shop?records=true", "DELETE").status == 200
    for (table,) in project.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
        if ("job_id",) in project.sql("SELECT name FROM pragma_table_info(?)", table):
            assert project.sql(f"SELECT * FROM {table} WHERE job_id = 'shop'") == [], table


async def test_a_split_alert_counts_its_parts(shop):
    await queue(shop, "a", items=5)
    await queue(shop, "a-other")
    await shop.monitor.store.record_cycle(new_op(), CycleReport("shop", "", 0, alerts=["a"]))
    shop.monitor.local_store.cycle_log.flush()
    assert await settle(shop, "a", "too_large") and await settle(shop, "a.1", "delivered")
    assert await settle(shop, "a-other", "delivered")
    trace = await shop.get("/api/jobs/shop/activity")
    assert (trace["cycles"][0]["delivered"], trace["delivery"]) == (2, {"a": "pending"})
    await settle(shop, "a.2", "delivered")
    trace = await shop.get("/api/jobs/shop/activity")
    assert (trace["cycles"][0]["delivered"], trace["delivery"]) == (5, {"a": "delivered"})


async def test_a_stuck_notice_is_never_split_and_can_be_discarded(shop):
    await queue(shop, "notice", payload=notice_payload("shop", Notice('"item_count":3', "")))
    await queue(shop, "next")
    for _ in range(outbox.ATTEMPTS_KEPT + 2):
        assert not await settle(shop, "notice", "too_large")
    alert = await shop.get(f"{LOG}/notice")
    assert (alert["attempts"] - 2, alert["item_count"]) == (len(alert["log"]), None)
    counts = await shop.database.read(outbox.counts_by_job)
    assert counts == {"shop": AlertCounts(pending=2, error="said too_large")}
    await shop.call("POST", f"{LOG}/notice/resend", expect=409)
    await shop.call("DELETE", "/api/jobs/other/deliveries/notice", expect=404)
    await shop.call("DELETE", f"{LOG}/notice")
    assert await settle(shop, "notice", "retry")
    assert (await shop.monitor.store.next_delivery(LANE)).alert.key == "next"
    assert await states(shop) == {"next": "pending", "notice": "discarded"}


async def test_what_a_script_holds_is_never_sent_and_what_it_wrote_never_shown(shop):
    for key in ("kept", "dropped", "released"):
        await queue(shop, key, held=True)
    await shop.monitor.store.release_alert(new_op(), "dropped", None)
    await shop.monitor.store.release_alert(new_op(), "released", b"token=HUSH")
    await shop.call("DELETE", f"{LOG}/kept")
    for key in ("kept", "dropped"):
        await shop.call("POST", f"{LOG}/{key}/resend", expect=409)
    await settle(shop, "released", "delivered")
    assert (await shop.get(f"{LOG}/released"))["payload"] is None
    await shop.call("POST", f"{LOG}/released/resend", expect=202)
    assert (await shop.monitor.store.next_delivery(LANE)).alert.payload == b"token=HUSH"


async def test_the_log_is_bounded_and_waiting_alerts_are_not(shop, monkeypatch):
    monkeypatch.setattr(sent, "ALERTS_KEPT", 3)
    monkeypatch.setattr(sent, "BYTES_KEPT", 100)
    monkeypatch.setattr(outbox, "MAX_BYTES", 50)
    for key in "abcdefgh":
        await queue(shop, key, payload=b"x" * (200 if key == "h" else 20))
    assert await shop.database.read(outbox.is_full, "shop")
    first = await shop.get(f"{LOG}?limit=5")
    rest = await shop.get(f"{LOG}?cursor={first['next_cursor']}")
    assert [alert["key"] for alert in first["alerts"] + rest["alerts"]] == list("hgfedcba")
    for key in "abcd":
        await settle(shop, key, "delivered")
    assert "".join(await states(shop)) == "hgfedcb"
    for key in "efg":
        await settle(shop, key, "rejected")
    assert (await states(shop))["e"] == "discarded"
    await settle(shop, "h", "delivered")
    assert await states(shop) == {"h": "delivered", "g": "rejected", "f": "rejected"}
    assert not await shop.database.read(outbox.is_full, "shop")
    assert await shop.monitor.store.pending_lanes() == []
