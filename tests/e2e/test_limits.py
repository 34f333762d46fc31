"""Input past each limit is refused by a process that has little memory and time."""

import gzip

import brotli
import pytest

from spyweb.link import direct
from spyweb_store.tables import outbox
from tests.support.programs import need
from tests.support.running import loaded
from tests.support.web import Reply, listing

MIB = 1 << 20
XML = {"Content-Type": "application/xml"}
ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(12))


def endless():
    while True:
        yield b"<p>" * 10_000


def packed(encoding, compress):
    return Reply(compress(bytes(300 * MIB)), headers={"Content-Encoding": encoding})


PAGES = {
    "body": (lambda: Reply(endless()), {}, "larger than 10 MiB"),
    "gzip": (lambda: packed("gzip", lambda body: gzip.compress(body, 1)), {}, "larger than 10 MiB"),
    "brotli": (
        lambda: packed("br", lambda body: brotli.compress(body, quality=1)),
        {},
        "larger than 10 MiB",
    ),
    "gz file": (
        lambda: Reply(gzip.compress(bytes(300 * MIB), 1), headers={}),
        {"selector": None, "fields": None},
        "50 MiB",
    ),
    "html": (lambda: "<div>" * 1_000_000, {}, "nest"),
    "xml": (lambda: Reply("<a>" * 100_000 + "</a>" * 100_000, headers=XML), {}, "256"),
    "json": (
        lambda: "[" * 1_000_000 + "]" * 1_000_000,
        {"selector": "$..a", "fields": ["title:a"]},
        "200",
    ),
    "entities": (lambda: Reply(f"<!DOCTYPE a [{ENTITIES}]><a>&e11;</a>", headers=XML), {}, "entit"),
    "items": (lambda: "<p class=item>" * 100_001, {}, "100,000"),
    "text": (
        lambda: f"<div class=item>{'word ' * 200}" * 2000,
        {"fields": ["title:.item"]},
        "characters",
    ),
}


@pytest.fixture
def capped(folder):
    folder.command = [need("prlimit"), f"--data={1024 * MIB}", "--cpu=30", *folder.command]
    return folder


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_past_a_limit_fails_alone(capped, web, kind):
    page, config, cause = PAGES[kind]
    web["/large"], web["/"] = page(), listing("lamp")
    capped.job("large", url=f"{web.url}/large", **config)
    capped.job(url=web.url)
    assert cause in capped.spyweb("run", expect=1).stderr
    assert (len(capped.stored()), capped.stored("large")) == (1, [])


def test_a_script_cannot_queue_without_end(capped, web):
    web["/"] = listing("lamp")
    capped.job(urls=[web.url])
    capped.write(
        "jobs/shop/hooks.lua",
        """function before_fetch(request)
            if request.url:find("#") then return nil end
            for number = 1, 1e9 do queue_push(request.url .. "#" .. number) end
        end""",
    )
    assert "the queue is full at 10000" in capped.spyweb("run").stderr


async def test_a_full_outbox_holds_items_back_and_loses_none(folder, web, clock, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_BYTES", 10)
    folder.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    async with loaded(folder, direct, clock) as monitor:
        for web["/"] in (listing("a"), listing("a", "b")):
            [summary] = await monitor.scheduler.run_once(["shop"])
        assert "outbox is full" in summary.error
        for _ in range(2):
            await monitor.scheduler.deliver_once(None)
            await monitor.scheduler.run_once(["shop"])
    assert web.alerted_titles() == ["a", "b"]
