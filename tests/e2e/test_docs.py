"""The manual's examples, run against a site of our own."""

import json
import re
from urllib.parse import urlsplit

import pytest

from tests.support.project import REPOSITORY
from tests.support.web import Reply

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
LAMPS = """<div class="item" data-sku="1"><h2>Brass lamp</h2><a href="/lamps/1"></a>
<img src="1.png"><a href="/@maker"></a></div>
<div class="item"><h2>Sponsored</h2><a href="/lamps/2"></a></div>"""


def examples(language, name=None):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    pages = [page for page in PAGES if name in (None, page.name)]
    return [block for page in pages for block in pattern.findall(page.read_text())]


# The other pages need sites of their own, so their examples run beside the tests of their subject.
JOB_EXAMPLES = [
    each
    for name in ("README.md", "jobs.md", "alerts.md", "hooks.md")
    for each in examples("toml", name)
]


@pytest.fixture
def local(web):
    """Points an example at the test's site, which also plays its proxies."""
    web["*"] = LAMPS

    def localised(text):
        text = re.sub(r"https://example\.com|\w+://\S*127\.0\.0\.1:\d+", web.url, text)
        assert "://" not in text.replace(web.url, ""), "running it would reach another host"
        return text

    return localised


@pytest.mark.parametrize(
    "config", JOB_EXAMPLES, ids=lambda text: re.search('name = "(.*)"', text)[1]
)
def test_each_job_finds_the_lamp(config, folder, local):
    folder.write("jobs.toml" if "[[jobs]]" in config else "jobs/a/config.toml", local(config))
    assert "Warning" not in folder.spyweb("check", "config").stderr
    lamp = folder.new_items()[0]
    assert lamp["title"] == "Brass lamp"
    assert all(lamp.values())


def test_the_payload_and_the_statement_that_gives_alerts_up(folder, web, local):
    folder.write("jobs/a/config.toml", local(examples("toml", "alerts.md")[0]))
    web["/receiver"] = Reply(status=503)
    folder.spyweb("run", expect=1)
    assert web.at("/receiver")[0].json == json.loads(local(examples("json", "alerts.md")[0]))
    folder.sql(examples("sql", "alerts.md")[0])
    folder.spyweb("run")


def test_the_hooks(folder, web, local):
    *hooks, tests = map(local, examples("lua", "hooks.md"))
    folder.job(url=web.url)
    folder.write("jobs/shop/hooks.lua", "".join(hooks))
    folder.write("jobs/shop/tests.lua", tests)
    assert "Sponsored" not in folder.spyweb("run", SPYWEB_SHOP_TOKEN="t").stdout
    assert web.requests[0].headers["Authorization"] == "Bearer t"
    assert (
        "3 pages, 0 failed, 2 pushed, 4 repeats"
        in (folder.root / "jobs/shop/hooks.log").read_text()
    )
    assert "(1) Passed" in folder.spyweb("test").stdout


def test_the_endpoints(folder):
    folder.write("server/init.lua", examples("lua", "gateway.md")[0])
    monitor = folder.start()
    assert monitor.get("/api/v/count/shop") == {"records": 0}
    assert monitor.request("/api/public/ping").body == b"pong"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", page.read_text())):
        if not link.scheme:
            target = (page.parent / link.path if link.path else page).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", target.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert link.fragment in ("", *anchors), link
