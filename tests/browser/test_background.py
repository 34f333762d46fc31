"""Chromium itself asks for nothing, and learns none of our secrets."""

import asyncio

from spyweb_core.browsers import Launch
from tests.browser.pages import chromiums, new_fetcher, rendered, scripted
from tests.support.resolver import Names


class NotedNames(Names):
    def __init__(self):
        super().__init__({})
        self.asked = set()

    async def resolve(self, host, *rest):
        self.asked.add(host)
        return await super().resolve(host, *rest)


async def test_chromium_calls_nobody_and_has_no_secret(web, tmp_path, monkeypatch):
    monkeypatch.setenv("SPYWEB_NATS_URL", "nats://ann:secret@broker.test")
    monkeypatch.setenv("SHOP_TOKEN", "secret")
    form = "<form><input name=email><input type=password></form>"
    web["/"], names = form + scripted("setTimeout(() => add('a'), 5000)"), NotedNames()
    async with new_fetcher(names) as fetcher:
        opened = await fetcher.browsers.open(Launch("shop", user_data_dir=str(tmp_path)))
        url = b'{"url": "%s"}' % web.url.encode()
        await asyncio.gather(
            fetcher.browsers.send(opened.handle, "", "Target.createTarget", url, 30),
            fetcher.fetch(rendered(web.url)),
        )

        assert await fetcher.browser_count() == 2
        assert not any("secret" in str(each.environ()) for each in chromiums())
    assert len(web.at("/")) == 2
    assert names.asked == set()
