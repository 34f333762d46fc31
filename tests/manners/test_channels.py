"""Apprise reaches only servers of the test's own, on loopback."""

import orjson
import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from spyweb.link import direct
from spyweb_core.alerts import DESKTOP, notice_payload
from spyweb_core.apprise_urls import open_channel
from spyweb_core.channels import addressed, channel_destinations
from spyweb_core.job import Notification
from spyweb_core.messages import Alert, Delivery, JobEntry, Lane, Notice
from spyweb_fetcher import channels
from spyweb_fetcher.fitting import parts_for, send_part
from spyweb_fetcher.gate import Reach
from spyweb_fetcher.wording import Message, message_of
from tests.support.running import loaded, scheduled
from tests.support.waiting import until
from tests.support.web import Reply, free_port, listing, redirect

DISCORD = f"discord://{'1' * 18}/{'t' * 68}"
TELEGRAM = f"tgram://123456789:{'t' * 35}/1234"
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ/"
SMS = f"twilio://AC{'a' * 32}:{'b' * 32}@+15550000001/+15550000002"


def channel(web, path):
    return web.url.replace("http", "json") + path


def payload(*items):
    return orjson.dumps({"job_name": "Shop", "item_count": len(items), "items": items})


async def send(url, *items, reach=Reach.LINK_LOCAL, carrier=None):
    delivery = Delivery(Alert("key", payload(*items or [{"title": "a"}])), url, {}, "json-1")
    return await (carrier or channels.Channels(reach)).deliver(delivery)


def test_mail_arrives_and_is_sent_later_if_the_server_was_down(project, web, mail):
    web["/"] = listing("Café &lt;b&gt;lamp")
    project.job(url=web.url, alerts=[mail.url])
    assert "Connection refused" in project.spyweb("run", expect=1).stderr
    mail.start()
    project.spyweb("run")
    [message] = mail.messages
    assert (message["Subject"], message["To"]) == ("shop: 1 new", "reader@shop.test")
    assert message.get_content_type() == "text/plain"
    assert message.get_content().splitlines()[0] == "title: Café <b>lamp"


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("554 5.7.1 Spam", "rejected"), ("451 Later", "retry"), ("550 5.4.5 Daily limit", "retry")],
)
async def test_mail_that_is_refused_for_what_it_says_is_given_up(mail, answer, outcome):
    async def refuse(*_):
        return answer

    mail.handle_DATA = refuse
    mail.start()
    delivery = Delivery(Alert("key", payload({"title": "a"}), attempts=2), mail.url, {}, "mailto-1")
    result = await channels.Channels(Reach.LINK_LOCAL).deliver(delivery)
    assert result.outcome == outcome, result.error


async def test_a_dead_channel_delays_no_other_and_no_shutdown(folder, link, clock, web, mail):
    web["/"], web["/dead"], web["/live"] = listing("a"), web.stall, ""
    mail.start()
    alerts = [channel(web, "/dead"), mail.url, channel(web, "/live")]
    folder.job(url=web.url, alerts=alerts, webhook={"url": f"{web.url}/hook"}, interval=60)
    async with scheduled(folder, link, clock):
        await until(lambda: web.at("/dead") and 60 in clock.pauses)
        web["/"] = listing("b")
        clock.advance(60)
        await until(lambda: len(mail.messages) == len(web.at("/live")) == len(web.at("/hook")) == 2)
    assert len(web.at("/dead")) == 1


async def test_mending_a_channel_delivers_what_was_waiting(folder, link, clock, web):
    web["/"], web["/good"], web["/mended"] = listing("a"), "", ""
    folder.job(url=web.url, interval=600)
    folder.write("jobs.toml", f'alerts = ["{channel(web, "/typo")}", "{channel(web, "/good")}"]')
    async with scheduled(folder, link, clock) as monitor:
        await until(lambda: web.at("/good") and clock.pauses == [1, 600])
        text = f'alerts = ["{channel(web, "/good")}", "{channel(web, "/mended")}"]'
        folder.write("jobs.toml", text)
        await monitor.local_store.load()
        await until(lambda: web.at("/mended"))
    assert [len(web.at(path)) for path in ("/", "/good", "/mended")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("now", "reached"),
    [
        ("c://3 a://2 a://1", "a://1 a://2 c://3"),
        ("a://2 c://3", "- a://2 c://3"),
        ("a://9 a://2 c://3", "a://9 a://2 c://3"),
        ("c://9 a://2 a://8", "a://8 a://2 c://9"),
        ("a://1 a://2 d://3", "a://1 a://2 d://3"),
        ("a://2 c://9", "- a://2 c://9"),
    ],
)
def test_an_edit_of_the_list_misdelivers_nothing(now, reached):
    def entry(urls):
        return JobEntry("shop", "shop", "", channels=urls.split())

    lanes = [Lane("shop", each) for each in channel_destinations(entry("a://1 a://2 c://3"))]
    deliveries = [addressed(entry(now), lane, Alert("key", b"")) for lane in lanes]
    assert " ".join(each.url if each else "-" for each in deliveries) == reached


async def test_a_large_alert_is_split_between_items(folder, link, clock, web):
    titles = [f"{number:03}{'x' * 400}" for number in range(100)]
    web["/"], web["/channel"] = listing(*titles), ""
    folder.job(url=web.url, alerts=channel(web, "/channel"))
    async with loaded(folder, link, clock) as monitor:
        await monitor.scheduler.run_once(["shop"])
        await monitor.scheduler.deliver_once(None)
    bodies = [request.json["message"] for request in web.at("/channel")]
    assert max(map(len, bodies)) <= 32768
    assert [line[7:] for body in bodies for line in body.splitlines() if "title" in line] == titles


async def test_parts_that_arrived_are_not_sent_again(web):
    web["/"] = lambda _: Reply(status=500 if len(web.requests) == 2 else 200)
    carrier, item = channels.Channels(Reach.LINK_LOCAL), {"text": "word " * 15_000}
    outcomes = [(await send(channel(web, "/"), item, carrier=carrier)).outcome for _ in range(2)]
    assert outcomes == ["retry", "delivered"]
    assert [each.json["title"][-5:] for each in web.requests] == [
        "(1/3)",
        "(2/3)",
        "(2/3)",
        "(3/3)",
    ]


def sent_to(url, message):
    """What the plugin is given to send, with no connection made."""
    plugin, sent = open_channel(url), []
    plugin._timed_send = lambda **call: sent.append(call) or True
    parts = parts_for(plugin, message)
    for title, body in parts:
        send_part(plugin, title, body)
    return parts, sent


@pytest.mark.parametrize("url", [DISCORD, TELEGRAM, SLACK, SMS, "ntfy://topic"])
@settings(max_examples=15)
@given(st.text("ab <&*é😀\n", min_size=1, max_size=30), st.integers(1, 400))
def test_parts_fit_their_channel_and_lose_nothing(url, piece, times):
    body = "x" + piece * times
    parts, sent = sent_to(url, Message("Shop: 1 new", body))
    assert len(sent) == len(parts)
    assert "".join("".join(part for _, part in parts).replace("\\", "").split()) == "".join(
        body.split()
    )


@pytest.mark.parametrize("url", [DISCORD, TELEGRAM, SLACK, "mmost://chat.test/token"])
def test_a_pages_text_is_no_markup_and_no_mention(url, web, monkeypatch):
    request = requests.Session.request
    web["/"] = "ok"
    monkeypatch.setattr(
        requests.Session,
        "request",
        lambda own, method, url, **more: request(own, method, web.url, **more),
    )
    text = "@everyone <!channel> <@123> [bank](http://evil.test) <a href=x> https://shop.test/a_b"
    plugin = open_channel(url)
    send_part(plugin, *parts_for(plugin, Message("@here <a href=y>", text))[0])
    sent = str(web.requests[0].json)
    assert not [each for each in ("@everyone", "@here", "<!c", "<@1", "](", " <a ") if each in sent]
    assert "https://shop.test/a_b" in sent


def test_the_wording_of_events():
    changed = {"title": "Lamp", "price": "849", "_event": "changed", "_previous": {"price": "999"}}
    terms = {"text": "b", "_event": "changed", "_previous": {"text": "a"}, "_diff": "-a\n+b"}
    new = {"title": "Desk", "price": "", "keywords": ["desk"]}
    assert message_of(payload(changed, terms, new)) == Message(
        "Shop: 1 new, 2 changed",
        "[changed]\ntitle: Lamp\nprice: 999 → 849\n\n"
        "[changed]\n-a\n+b\n\n"
        "title: Desk\nkeywords: desk",
        3,
    )
    templates = Notification(title="{item_count} in\r\nBcc: {job_name}", body="{title}!")
    assert message_of(payload(changed), templates) == Message(
        "1 in Bcc: Shop", "[changed]\nLamp!\nprice: 999 → 849", 1
    )


async def test_a_notice_reaches_channels_and_counts_as_shown_with_no_desktop(folder, clock, web):
    web["/"] = ""
    entry = JobEntry("shop", "shop", "", channels=[channel(web, "/")])
    alert = Alert("key", notice_payload("shop", Notice("shop is broken", "why")))
    async with loaded(folder, direct, clock) as monitor:
        for destination in (*channel_destinations(entry), DESKTOP):
            delivery = addressed(entry, Lane("shop", destination), alert)
            assert (await monitor.fetcher.deliver(delivery)).outcome == "delivered"
    assert [(each.json["title"], each.json["message"]) for each in web.requests] == [
        ("shop is broken", "why")
    ]


async def test_a_failure_says_why_and_keeps_the_url_secret(web, caplog, monkeypatch):
    web["/hunter2"], web["/moved"], web["/stall"] = Reply(status=401), redirect("/hook"), web.stall
    causes = {
        channel(web, "/hunter2"): "401",
        f"json://ann:hunter2@127.0.0.1:{free_port()}/hunter2": "Connection refused",
        channel(web, "/moved"): "302",
    }
    for url, cause in causes.items():
        result = await send(url)
        assert (result.outcome, cause in result.error) == ("retry", True), result
        assert "hunter2" not in result.error + caplog.text
    assert not web.at("/hook")
    monkeypatch.setattr(channels, "TIMEOUT", 0.2)
    assert (await send(channel(web, "/stall"))).error == "json-1: timed out after 0.2 s"


async def test_blocking_private_networks_holds_for_channels(web, mail):
    mail.start()
    for url in (channel(web, "/hook"), f"json://localhost:{web.port}/hook", mail.url):
        assert "blocked private network address" in (await send(url, reach=Reach.PUBLIC)).error
    assert (web.requests, mail.messages) == ([], [])


def test_alert_test_works_beside_a_running_monitor(project, web):
    web["/"], web["/channel"] = "", ""
    project.job(
        url=web.url, enabled=False, alerts=["${SPYWEB_CHAT}"], webhook={"url": f"{web.url}/hook"}
    )
    project.start(SPYWEB_CHAT=channel(web, "/channel"))
    done = project.spyweb("alert-test", "shop", SPYWEB_CHAT=channel(web, "/channel"))
    assert done.stdout.count("Sent to") == 2
    assert web.alerted_titles() == ["Sample title"]
    assert "title: Sample title" in web.at("/channel")[0].json["message"]
    done = project.spyweb("alert-test", "shop", expect=1, SPYWEB_CHAT=channel(web, "/hunter2"))
    assert "404" in done.stderr
    assert "hunter2" not in done.stderr + done.stdout


def test_check_says_when_notices_would_reach_nobody(folder):
    folder.job(url="http://shop.test/")
    assert "would reach nobody for shop" in folder.spyweb("check").stdout
    folder.write("jobs.toml", 'alerts = "ntfy://ntfy.test/topic"')
    assert "nobody" not in folder.spyweb("check").stdout


async def test_a_hook_holds_back_only_the_webhook_and_templates_apply(folder, link, clock, web):
    web["/"], web["/channel"] = listing("a"), ""
    config = {"alerts": channel(web, "/channel"), "webhook": {"url": f"{web.url}/hook"}}
    folder.job(
        url=web.url, notification={"title": "News of {job_name}", "body": "{title}!"}, **config
    )
    folder.write("jobs/shop/hooks.lua", "function before_webhook() return nil end")
    async with loaded(folder, link, clock) as monitor:
        await monitor.scheduler.run_once(["shop"])
        await monitor.scheduler.deliver_once(None)
    [request] = web.at("/channel")
    assert (request.json["title"], request.json["message"]) == ("News of shop", "a!")
    assert not web.at("/hook")
