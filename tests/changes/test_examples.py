"""The examples of jobs/ and of docs/changes.md, through `spyweb run`."""

import json
import re

import pytest

from spyweb_core.conditions import parse
from tests.support.project import REPOSITORY


@pytest.fixture
def example(folder, web):
    def install(name):
        config = (REPOSITORY / "jobs" / name / "config.toml").read_text()
        assert len(config.splitlines()) <= 15
        config = config.replace("https://example.com", web.url).replace("enabled = false", "")
        folder.write(f"jobs/{name}/config.toml", f'webhook.url = "{web.url}/hook"\n{config}')

    return install


def item(title, more=""):
    return f'<div class="item"><h2>{title}</h2><a href="/p/{title}"></a>{more}</div>'


def titles_for(folder, web, path, pages):
    found = []
    for web[path] in pages:
        found.append(folder.new_titles())
    return found


def test_a_price_threshold(example, folder, web):
    example("price-threshold")
    prices = ("1.299,00 €", "899,99 €", "850 €")
    pages = [item("slim", f'<p class="price">{price}</p>') for price in prices]
    assert titles_for(folder, web, "/laptops", pages) == [[], ["slim"], []]


def test_a_restock(example, folder, web):
    example("restock")
    pages = [
        item("cube", f'<p class="stock">{s}</p>') for s in ("In stock", "Sold out", "In stock")
    ]
    assert titles_for(folder, web, "/consoles", pages) == [[], [], ["cube"]]


def test_a_job_board(example, folder, web):
    example("job-board")
    web["/jobs"] = item("cook") + item("intern") + '<a rel="next" href="/2"></a>'
    web["/2"] = item("pilot")
    for title, salary in (("cook", "$40,000"), ("intern", "$70,000"), ("pilot", "$90,000")):
        web[f"/p/{title}"] = f'<p class="place">Oslo</p><p class="salary">{salary} a year</p>'
    [found] = folder.new_items()
    assert (found["title"], found["place"], found["salary"]) == ("pilot", "Oslo", "90000")


def test_terms_of_service(example, folder, web):
    example("terms-of-service")
    for web["/terms"] in ("<main><p>Hello<p>No ads</main>", "<main><p>Hello<p>Some ads</main>"):
        folder.spyweb("run")
    [post] = web.at("/hook")
    assert post.json["items"][0]["_diff"] == "- No ads\n+ Some ads"


MANUAL = (REPOSITORY / "docs" / "changes.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


def test_the_manual(folder, web):
    web["/receiver"] = ""
    tracked, crawl = (block.replace("https://example.com", web.url) for block in blocks("toml"))
    folder.write("jobs/a/config.toml", tracked)
    for price in ("$1,299", "$899"):
        web["/lamps"] = item("Brass", f'<p class="price">{price}</p>')
        folder.spyweb("run")
    [shown] = blocks("json")
    assert web.at("/receiver")[-1].json["items"] == [
        json.loads(shown.replace("https://example.com", web.url))
    ]
    folder.write("jobs/b/config.toml", crawl)
    web["/p/Brass"] = '<p class="maker">Ash</p>'
    assert folder.new_items("crawl")[0]["maker"] == "Ash"


@pytest.mark.parametrize(
    "text",
    re.findall(
        r"`([^`]+)`",
        " ".join(
            re.findall(r"^\| (`(?:price|stock|title|excludes|date).*?) \|", MANUAL, re.MULTILINE)
        ),
    ),
)
def test_the_manual_s_conditions(text):
    assert parse(text)
