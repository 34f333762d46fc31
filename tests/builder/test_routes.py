import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import psutil

from spyweb_api.builder import readers
from tests.builder.lamp_shop import call
from tests.builder.made_pages import THINGS
from tests.support.programs import need
from tests.support.waiting import wait_until
from tests.support.web import Reply

FILLED_BY_SCRIPT = f"""<title>App</title><div id="root"></div><script>
root.innerHTML = {json.dumps(THINGS)}.map((name, n) => `<article><a href="/${{n}}">${{name}}</a></article>`).join("")
</script>"""


def draft(url, **keys):
    return {"name": "Lamps", "url": url, "selector": ".product", "fields": ["title:h2"], **keys}


def test_each_step_works_without_the_ones_before_it(project, web, shop):
    """As it must when each call reaches another gateway."""
    monitor, title = project.start(), [1, 1, 0, 1, 0]
    field = call(monitor, "pick-field", url=f"{shop.url}?a", selector=".product", path=title)
    assert field["name"] == "title"
    assert call(monitor, "pick-items", url=f"{shop.url}?b", paths=[title])["count"] == 6
    assert call(monitor, "copy", url=f"{shop.url}?c")["images"][0].startswith("data:image/svg")
    assert call(monitor, "preview", config=draft(f"{shop.url}?d"))["count"] == 6
    hooked = draft(f"{shop.url}?e", webhook={"url": f"{web.url}/hook"})
    assert call(monitor, "test-alert", config=hooked)["results"][0]["delivered"]
    assert call(monitor, "suggest", url=shop.url)["next_page"] == 'a[rel~="next"]'


def test_a_page_that_scripts_fill_is_rendered(folder, web):
    need("chromium")
    web["/"] = FILLED_BY_SCRIPT
    survey = call(folder.start(), "suggest", url=web.url)
    assert (survey["render"], survey["suggestions"][0]["count"]) == (True, len(THINGS))


def test_with_no_browser_that_is_said(folder, web):
    web["/"] = FILLED_BY_SCRIPT
    survey = call(folder.start(SPYWEB_BROWSER=str(folder.root / "none")), "suggest", url=web.url)
    assert not survey["render"]
    assert "Scripts seem to fill this page in" in survey["notes"][0]


def test_a_draft_cannot_read_secrets(folder, web, shop):
    monitor = folder.start(SPYWEB_TOKEN="hush-hush")
    secret = "${SPYWEB_TOKEN}"
    drafts = [
        draft(f"{shop.url}?t={secret}"),
        draft(shop.url, headers={"X-Token": secret}),
        draft(shop.url, webhook={"url": f"{web.url}/hook?t={secret}"}),
    ]
    for config in drafts:
        for route in ("preview", "test-alert"):
            reply = monitor.request(
                f"/api/builder/{route}", "POST", body=json.dumps({"config": config})
            )
            assert 400 <= reply.status < 500
            assert b"hush" not in reply.body
    call(monitor, "suggest", url=f"{shop.url}?t={secret}")
    assert not any("hush" in f"{each.target} {each.headers}" for each in web.requests)


def test_mistakes_are_named(folder, web, shop):
    monitor = folder.start()
    web["/hook"] = Reply(status=410)

    def refusal(route, **body):
        return call(monitor, route, expect=422, **body)["error"]

    assert "no web address" in refusal("suggest", url="file:///etc/hostname")
    assert "has changed" in refusal("pick-items", url=shop.url, paths=[[9, 9]])
    assert "not a valid CSS" in refusal("pick-field", url=shop.url, selector="[", path=[])
    assert "nowhere to send" in refusal("test-alert", config=draft(shop.url))
    hooked = draft(shop.url, webhook={"url": f"{web.url}/hook"})
    assert "410" in call(monitor, "test-alert", config=hooked)["results"][0]["error"]


def test_a_slow_regex_is_stopped_and_holds_nothing_up(folder, web, shop):
    monitor = folder.start(SPYWEB_PARSE_SECONDS="2")
    web["/slow"] = f'<div class="product"><h2>{"a" * 60}!</h2></div>'
    slow = draft(f"{web.url}/slow", fields=[{"name": "a", "selector": "h2", "regex": "(a+)+$"}])
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(call, monitor, "preview", expect=422, config=slow)
        wait_until(lambda: any(each.target == "/slow" for each in web.requests))
        assert monitor.get("/api/jobs") == []
        assert not stuck.done()
        assert "stopped after 2 s" in stuck.result()["error"]
    assert call(monitor, "preview", config=draft(shop.url))["count"] == 6


async def test_a_reader_is_used_again_and_ends_when_idle(monkeypatch):
    monkeypatch.setattr(readers, "IDLE_SECONDS", 0.05)
    pool, others, used = readers.Readers(20), set(psutil.Process().children()), set()
    for _ in range(2):
        async with pool.one() as reader:
            assert (await reader.sheet('@import "a.css";')).imports == ["a.css"]
            used |= set(psutil.Process().children()) - others
    (child,) = used
    await asyncio.to_thread(wait_until, lambda: not child.is_running())


def test_in_a_cluster_any_gateway_takes_the_next_step(cluster, web, shop):
    cluster.start("api", "api", "scheduler", "fetcher", "store")
    one, other = cluster.services["api"]
    wait_until(one.is_up)
    assert call(one, "suggest", url=shop.url)["suggestions"][0]["selector"] == ".product"
    assert "rgb(32, 48, 44)" in call(one, "copy", url=shop.url)["styles"][0]
    assert call(other, "pick-items", url=shop.url, paths=[[1, 1, 0]])["selector"] == ".product"
    config = draft(shop.url, webhook={"url": f"{web.url}/hook"})
    assert call(one, "test-alert", config=config)["results"][0]["delivered"]
    assert other.request("/api/jobs/new", "POST", body=json.dumps({"config": config})).status == 201
    wait_until(lambda: web.alerted_titles()[1:] == list(shop.prices))
