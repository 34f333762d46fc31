"""`render`, in real Chromium."""

import asyncio
import json
import ssl
import time

import pytest
import pytest_asyncio
import trustme

from spyweb_core.messages import FetchError
from tests.browser.pages import new_fetcher, rendered, scripted, titles
from tests.support.web import Reply, Web, free_port, redirect

pytestmark = pytest.mark.asyncio(loop_scope="module")

JSON = {"Content-Type": "application/json"}
LATE = {
    "timer": "setTimeout(() => { add('a'); add('b'); }, 3500)",
    "second batch by timer": "add('a'); setTimeout(() => add('b'), 1500)",
    "interval": "const t = ['b', 'a'], i = setInterval(() => t.length ? add(t.pop()) : clearInterval(i), 400)",
    "slow second request": "add('a'); fetch('/slow').then((r) => r.text()).then(add)",
    "slow body": "add('a'); fetch('/drip').then((r) => r.text()).then(add)",
    "late script": "add('a'); document.head.append(Object.assign(document.createElement('script'), { src: '/slow.js' }))",
    "placeholders": "add('a'); add('wait'); setTimeout(() => document.querySelectorAll('h2')[1].textContent = 'b', 700)",
    "worker": "add('a'); new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(`b`), 600)']))).onmessage = (e) => add(e.data)",
    "moved by script": "setTimeout(() => location.replace('/both'), 200)",
    "dialogs": "alert('x'); add('a'); confirm('y'); prompt('z'); add('b'); onbeforeunload = (e) => e.preventDefault()",
    "popup": "open('/both'); add('a'); add('b')",
    "clock that never stops": "add('a'); add('b'); setInterval(() => document.title = Date.now(), 100)",
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def fetcher():
    async with new_fetcher() as fetcher:
        yield fetcher


def slowly(text):
    return lambda _: time.sleep(1.2) or text


def drip():
    yield b""
    time.sleep(1)
    yield b"b"


async def test_late_content_is_read_whole(fetcher, web):
    web["/slow"], web["/slow.js"] = slowly("b"), slowly("add('b')")
    web["/drip"], web["/both"] = lambda _: Reply(drip()), scripted("add('a'); add('b')")
    for number, script in enumerate(LATE.values()):
        web[f"/{number}"] = scripted(script)

    pages = [fetcher.fetch(rendered(f"{web.url}/{number}")) for number in range(len(LATE))]

    found = dict(zip(LATE, map(titles, await asyncio.gather(*pages)), strict=True))
    assert found == {name: ["a", "b"] for name in LATE}


async def test_wait_for_names_what_comes_after_the_items(fetcher, web):
    web["/"] = scripted("add('a'); setTimeout(() => { add('b'); document.body.id = 'end' }, 3500)")

    assert titles(await fetcher.fetch(rendered(web.url, wait_for="#end"))) == ["a", "b"]
    assert "not a CSS selector" in (await fetcher.fetch(rendered(web.url, wait_for="a["))).message


@pytest.mark.parametrize(("scroll", "counts"), [(0, [5]), (1, [10, 15]), (20, [25])])
async def test_infinite_scroll(fetcher, web, scroll, counts):
    web["/more"] = "ok"
    web["/"] = scripted("""let n = 0;
        const watcher = new IntersectionObserver(([last]) => last.isIntersecting && n < 25 && fetch('/more').then(more));
        const more = () => { watcher.disconnect(); for (let i = 0; i < 5; i++) add(n++); watcher.observe(document.body.lastChild); };
        more();""")

    outcome = await fetcher.fetch(rendered(web.url, scroll=scroll))

    assert titles(outcome) in [[str(number) for number in range(count)] for count in counts]


@pytest.mark.parametrize("script", ["", "setInterval(() => {}, 50)"])
async def test_a_selector_that_never_appears_is_no_items(fetcher, web, script):
    web["/"] = scripted(script)

    assert titles(await fetcher.fetch(rendered(web.url, timeout=3))) == []


async def test_a_list_that_still_grows_at_the_timeout_is_a_failure(fetcher, web):
    web["/"] = scripted("add('a'); setInterval(() => add('a'), 200)")

    assert (await fetcher.fetch(rendered(web.url, timeout=2))).kind == "timeout"


async def test_the_status_and_final_url_are_the_real_ones(fetcher, web):
    web["/"], web["/empty"] = redirect("/gone"), Reply(status=503, headers={})
    web["/gone"] = Reply(scripted("add('a')"), 410, {"Content-Type": "text/html", "ETag": "1"})
    web["/none"] = Reply(status=204)

    outcome = await fetcher.fetch(rendered(web.url))

    assert (outcome.status, outcome.url) == (410, f"{web.url}/gone")
    assert "etag" not in outcome.headers
    assert (await fetcher.fetch(rendered(f"{web.url}/empty"))).status == 503
    assert (await fetcher.fetch(rendered(f"{web.url}/none"))).status == 204


async def test_each_load_is_fresh_whatever_the_page_lets_be_cached(fetcher, web):
    web["/"] = scripted("""fetch('/api').then((r) => r.text()).then((text) => {
        add(text + document.cookie + localStorage.length + sessionStorage.length);
        document.cookie = 'a=1'; localStorage.a = sessionStorage.a = 1; })""")
    for text in ("old", "new"):
        web["/api"] = Reply(text, headers={"Cache-Control": "max-age=3600"})

        assert titles(await fetcher.fetch(rendered(f"{web.url}/#/list"))) == [f"{text}00"]


async def test_text_in_a_legacy_charset_and_json_come_through(fetcher, web):
    page = "<meta charset=windows-1251>" + scripted("add('Привет')")
    web["/"] = Reply(page.encode("cp1251"), headers={"Content-Type": "text/html"})
    web["/api"] = Reply('{"a": "é"}', headers=JSON)

    assert "<h2>Привет" in (await fetcher.fetch(rendered(web.url))).decoded()[1]
    assert json.loads((await fetcher.fetch(rendered(f"{web.url}/api"))).body) == {"a": "é"}


async def test_images_are_blocked_and_a_post_is_sent_as_one(fetcher, web):
    web["/"] = "<img src=/a.png><link rel=stylesheet href=/a.css>" + scripted("add('a')")

    await fetcher.fetch(rendered(web.url, method="POST", body=b"q=1"))

    assert [(each.method, each.body) for each in web.at("/")] == [("POST", b"q=1")]
    assert web.at("/a.css") and not web.at("/a.png")


async def test_own_headers_go_only_to_the_origins_that_the_job_names(fetcher, web):
    with Web() as other:
        page = scripted(f"""Promise.allSettled(['/api', '/away', '{other.url}/direct'].map(
            (url) => fetch(url, {{ mode: 'no-cors' }}))).then(() => add('a'))""")
        web["/"] = Reply(page, headers={"Content-Type": "text/html", "Set-Cookie": "seen=1"})
        web["/away"] = redirect(f"{other.url}/redirected")
        own = {"X-Token": "secret", "Cookie": "login=secret"}
        request = rendered(web.url, own_headers=own, own_origins=frozenset([web.url]))
        request.headers = {"User-Agent": "Mine", "Accept-Language": "de"}

        await fetcher.fetch(request)

    for sent in web.at("/") + web.at("/api"):
        assert sent.headers["X-Token"] == "secret"
        assert "login=secret" in sent.headers["Cookie"]
    assert web.at("/api")[0].headers["Cookie"] == "login=secret; seen=1"
    assert {sent.path for sent in other.requests} == {"/direct", "/redirected"}
    for sent in other.requests:
        assert "secret" not in str(sent.headers)
        assert (sent.headers["User-Agent"], sent.headers["Accept-Language"]) == ("Mine", "de")


async def test_the_jobs_proxy_carries_the_page_and_what_it_loads(fetcher, web):
    web["/"] = scripted("fetch('/api', { method: 'POST', body: 'x' }).then(() => add('a'))")
    proxy = f"http://ann:p%40ss@127.0.0.1:{web.port}"

    outcome = await fetcher.fetch(rendered("http://remote.test/", proxy=proxy))

    assert titles(outcome) == ["a"] and "p%40ss" not in outcome.proxy
    assert (web.at("/api")[0].target, web.at("/api")[0].body) == ("http://remote.test/api", b"x")
    assert web.at("/")[0].headers["Proxy-Authorization"] == "Basic YW5uOnBAc3M="
    refused = await fetcher.fetch(rendered("https://remote.test/", proxy=proxy))
    assert refused == FetchError("the proxy answered 404 Not Found", "proxy")


async def test_failures_name_their_cause(fetcher, web):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    web["/loop"], web["/local"] = redirect("/loop"), redirect("file:///etc/hostname")
    web["/large"] = scripted("add('a'.repeat(2000))")
    with Web(tls=context) as secure:
        kinds = {
            "http://nowhere.test/": "dns",
            f"http://127.0.0.1:{free_port()}/": "connect",
            secure.url: "tls",
            f"{web.url}/loop": "http",
            f"{web.url}/local": "connect",
            f"{web.url}/large": "size",
            "file:///etc/hostname": "unknown",
        }
        for url, kind in kinds.items():
            assert (await fetcher.fetch(rendered(url, max_body_bytes=2000))).kind == kind, url
