import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.alerts import default_payload, desktop_notice, render
from spyweb_core.keywords import Keywords
from spyweb_core.messages import Item
from spyweb_core.urls import redact
from spyweb_store.project.job_rules import build_job


def job(**config):
    table = {"name": "My Job", "url": "http://shop.test/", "selector": "a"}
    return build_job({**table, "fields": ["title:a", "date_posted:b"], **config}, scripted=False)


@pytest.mark.parametrize(
    ("config", "matches"),
    [
        ({"keywords": [" OAK ", "elm", "straße"]}, [["oak", "straße"]]),
        ({"keywords": ["stuhl strasse"]}, [["stuhl strasse"]]),
        ({"keywords": ["ΟΔΟΣ", "cafe\u0301", "istanbul"]}, [["οδος", "cafe\u0301", "istanbul"]]),
        ({"keywords": ["strasse"], "search_fields": [" title "]}, []),
        ({"keywords": ["oak"], "search_fields": []}, []),
        ({"keywords": [" "]}, [[]]),
    ],
)
def test_keywords(config, matches):
    item = Item({"title": "Cloaks: οδοσ CAFÉ İSTANBUL Stuhl", "date_posted": "STRASSE"})
    assert [kept.matches for kept in Keywords(job(**config)).filter([item])] == matches


def test_the_payload_is_flat_and_keeps_a_field_named_keywords():
    items = [Item({"a": "1"}), Item({"a": "2"}, ["x"]), Item({"keywords": "mine"}, ["x"])]
    assert json.loads(default_payload("My Job", items)) == {
        "job_name": "My Job",
        "item_count": 3,
        "items": [
            {"a": "1"},
            {"a": "2", "keywords": ["x"]},
            {"keywords": "mine", "_keywords": ["x"]},
        ],
    }


def test_the_default_notice():
    notice = desktop_notice(job(), [Item({"title": "", "date_posted": "today"}, ["a", "b"])], 7979)
    assert (notice.title, notice.body) == (
        "New match from My Job",
        "Date Posted: today\nKeywords: a, b",
    )


def test_notice_templates_only_substitute():
    title = " {item_count} für {job_name}: {matches} ({match_count}){title} {a b} {url} "
    items = [Item({"title": f"{{job_name}}{n}", "url": "mine"}, [str(n % 2)]) for n in range(5)]
    notice = desktop_notice(job(notification={"title": title, "body": "{title} {url}"}), items, 80)
    assert notice.title == "5 für My Job: 0, 1 (2) {a b} 127.0.0.1:80/api/records?job_id=my_job"
    assert notice.body.split("\n---\n") == [
        *(f"{{job_name}}{n} mine" for n in range(3)),
        "+ 2 more",
    ]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("socks5://ann:p@ss@proxy:1080", "socks5://***@proxy:1080"),
        (
            "http://a/?q=1&API_KEY=s&access-token=s#x",
            "http://a/?q=1&API_KEY=***&access-token=***#x",
        ),
        ("http://a/?password=s&keywords=oak", "http://a/?password=***&keywords=oak"),
        ("http://a/@ann?page=2", "http://a/@ann?page=2"),
    ],
)
def test_secrets_in_urls_are_hidden(url, shown):
    assert redact(f"at {url} today") == f"at {shown} today"


@given(st.lists(st.text() | st.sampled_from(["{a}", "{b}", "{", "}"])), st.text())
def test_a_template_substitutes_once_and_does_nothing_else(pieces, value):
    literal = [piece for piece in pieces if piece == "{a}" or "{" not in piece]
    expected = "".join(value if piece == "{a}" else piece for piece in literal)
    assert render("".join(literal), {"a": value, "b": "never"}) == expected
    assert "never" not in render("".join(pieces), {"a": "{c}", "c": "never"})


def test_a_tag_may_be_any_field_s_name():
    fields = {"größe": "L", "sold on": "Monday"}
    assert render("{größe} {sold on} {a b}{none}", fields) == "L Monday {a b}"
