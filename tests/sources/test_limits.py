import gzip

import pytest

from spyweb_core.errors import ExtractionError
from tests.sources.pages import rows

HTML = {"selector": "p", "fields": ["a:p"]}
NESTED = {"selector": "b", "fields": ["a:b"]}
JSON = {"selector": "$[*]", "fields": ["a:$..a"]}
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))

PAST_A_LIMIT = {
    "divs": (lambda: "<div>" * 100_000, HTML, "HTML is nested more than 10,000 deep"),
    "closed divs": (lambda: "<DIV id=a>" * 10_001 + "</DIV>" * 10_001, HTML, "nested more"),
    "lists": (lambda: "<ul><li>" * 50_000, HTML, "nested more"),
    "self-closed divs": (lambda: "<div/>" * 100_000, HTML, "nested more"),
    "items in items": (lambda: "<b>" * 5000, NESTED, "inside each other"),
    "repeated text": (lambda: "<b>" * 200 + "x" * 10**6, NESTED, "50,000,000 characters"),
    "html items": (lambda: "<p></p>" * 100_001, HTML, "more than 100,000 items"),
    "json items": (lambda: str([1] * 100_001), JSON, "more than 100,000 items"),
    "feed items": (lambda: f"<rss>{'<item/>' * 100_001}</rss>", {}, "more than 100,000 items"),
    "json": (lambda: "[" * 201 + "]" * 201, JSON, "JSON is nested more than 200 deep"),
    "endless json": (lambda: "[" * 10**6, JSON, "JSON is nested more than 200 deep"),
    "xml": (lambda: "<rss>" + "<a>" * 100_000, {}, "depth in document: 25"),
    "entities": (
        lambda: f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}]><rss>&e9;</rss>',
        {},
        "entity",
    ),
    "gzip": (lambda: gzip.compress(bytes(2**20)) * 1000, {}, "more than 50 MiB"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_page_past_a_limit_is_refused(name):
    body, config, cause = PAST_A_LIMIT[name]
    with pytest.raises(ExtractionError, match=cause):
        rows(body(), **config)


@pytest.mark.parametrize(
    "flat",
    [
        "<ul>" + "<li><a href=x>x" * 12_000 + "</ul>",
        "<table>" + "<tr><td><span>x<td>y" * 12_000 + "</table>",
        "<br><img src=x>" * 12_000,
        "<svg>" + "<path d=x />" * 12_000 + "</svg>",
        "<script>" + "a<b;<div>" * 12_000 + "</script><!--" + "<div>" * 12_000 + "-->",
        "<span>" * 9000,
    ],
    ids=lambda markup: markup[:10],
)
def test_many_unclosed_tags_are_not_deep(flat):
    assert rows(flat + "<p>end", **HTML) == [{"a": "end"}]


def test_json_at_the_limit_is_read():
    assert rows("[" * 199 + '{"a": 1}' + "]" * 199, **JSON) == [{"a": "1"}]
