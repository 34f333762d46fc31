"""The examples of jobs/ and of the manual, through `spyweb run`."""

import json
import re

import pytest

from tests.sources import test_feeds, test_products
from tests.sources.pages import typed, values
from tests.support.project import REPOSITORY

MANUAL = (REPOSITORY / "docs/sources.md").read_text()
LAMP = {"name": "Lamp", "stock": 2, "maker": {"name": "M"}, "tags": ["a"], "url": "1"}
SITE = {
    "/lamps": """<div class="item" data-sku="1"><h2>Lamp</h2><a href="/@maker"></a><img src="1.png">
        <b class="price">$5</b><i class="stock">2 left</i><time>25.03.2024</time></div>""",
    "/api/lamps": json.dumps({"lamps": [LAMP | {"offers": [{"price": 5}]}, LAMP | {"stock": 0}]}),
    "/feed.xml": test_feeds.RSS,
    "/lamps/1": test_products.FORMS["plain"],
    "/terms": "<main>Be kind.</main>",
}


def install(config, project, web, name="a"):
    local = config.replace("https://example.com", web.url).replace("enabled = false", "")
    project.write(f"jobs/{name}/config.toml", local)


def install_example(name, project, web):
    folder = REPOSITORY / "jobs" / name
    config = (folder / "config.toml").read_text()
    assert len(config.splitlines()) <= 15
    assert not list(folder.glob("*.lua"))
    install(config, project, web)


def test_the_json_api_example(project, web):
    def issue(number, state="open"):
        written = {"title": f"Bug {number}", "user": {"login": "a"}, "created_at": 1711387800}
        return written | {"state": state, "url": f"/issues/{number}"}

    install_example("json-api", project, web)
    web["/api/issues"] = json.dumps({"issues": [issue(1), issue(2, "closed")]})
    link, opened = f"{web.url}/issues/1", "2024-03-25T17:30:00Z"
    assert project.new_items() == [
        {"title": "Bug 1", "author": "a", "link": link, "opened": opened}
    ]
    web["/api/issues"] = "<html>Back soon"
    assert "not valid JSON" in project.spyweb("run", expect=1).stderr
    web["/api/issues"] = json.dumps({"issues": [issue(3), issue(1) | {"title": "Edited"}]})
    assert project.new_titles() == ["Bug 3"]


def test_the_feed_example(project, web):
    def feed(*titles):
        items = (f"<guid>{n}</guid><title>{title}</title>" for n, title in enumerate(titles))
        return test_feeds.rss(*items)

    install_example("feed", project, web)
    web["/feed.xml"] = feed("Release 1", "Picnic")
    assert project.new_titles() == ["Release 1"]
    web["/feed.xml"] = feed("Release 1, corrected", "Picnic", "Release 2")
    assert project.new_titles() == ["Release 2"]


def test_setting_decimal_as_advised_makes_nothing_new(folder, web):
    web["/"] = "<div class=item><h2>Lamp</h2><b>1.299</b></div>"
    fields = ["title:h2", {"name": "price", "selector": "b", "type": "number"}]
    folder.job(url=web.url, fields=fields)
    assert folder.new_items() == [{"title": "Lamp", "price": ""}]
    web["/"] = "".join(f"<div class=item><h2>{t}</h2><b>1.299</b></div>" for t in ("Lamp", "Stool"))
    folder.job(url=web.url, fields=fields, decimal=",")
    assert folder.new_items() == [{"title": "Stool", "price": "1299"}]


def test_each_job_of_the_manual_fills_its_fields(folder, web):
    for path, page in SITE.items():
        web[path] = page
    for number, config in enumerate(re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)):
        install(config, folder, web, str(number))
    assert "unknown key" not in folder.spyweb("run").stderr
    for job_id in ("fields", "json", "feed", "product", "text"):
        (fields,) = folder.stored(job_id)
        assert all(fields.values())


@pytest.mark.parametrize(("kind", "heading"), [("number", "### Numbers"), ("date", "### Dates")])
def test_the_manuals_tables(kind, heading):
    section = MANUAL.split(heading)[1].split("\n#")[0]
    table = re.findall(r"^\| (`.*`) \| (?:`(.*)`|blank.*) \|$", section, re.MULTILINE)
    assert table
    for texts, value in table:
        for text in re.findall("`(.*?)`", texts):
            assert (values(typed(kind, text))[0] or "") == value
