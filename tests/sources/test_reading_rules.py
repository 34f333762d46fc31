import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_store.project.job_rules import InvalidJobError
from tests.sources.pages import job_of

HTML = {"selector": "p", "fields": ["link:a@href"]}
JSON = {"selector": "$[*]", "fields": ["a:b"]}


def field(**options):
    return {"fields": [{"name": "a", "selector": "b", **options}]}


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        (JSON | {"selector": "$.a["}, "selector: '$.a[' is not a valid JSONPath"),
        (JSON | {"fields": ["a:h2 > b"]}, "fields[1]: 'h2 > b' is not a valid JSONPath"),
        (JSON | {"fields": ["a"]}, 'fields[1]: needs a selector after the name, as in "a:$.a"'),
        (JSON | {"next_page": "$["}, "next_page: '$[' is not a valid JSONPath"),
        (HTML | {"fields": ["a:$.b"]}, "fields[1]: '$.b' is a JSONPath, so `selector` must"),
        (HTML | {"next_page": "a >@href"}, "next_page: 'a >' is not a valid CSS selector"),
        (HTML | {"next_page": "@href"}, "next_page: needs a selector"),
        (HTML | field(regex="("), "fields[1].regex: is not a valid regular expression"),
        (HTML | field(decimal=","), 'fields[1].decimal: needs type = "number"'),
        (HTML | field(date_order="dmy"), 'fields[1].date_order: needs type = "date"'),
        (HTML | {"detail": field(regex="*")}, "detail.fields[1].regex: is not a valid"),
        (HTML | {"detail": field(selector=">")}, "detail.fields[1]: '>' is not a valid"),
        (HTML | {"detail": field() | {"selector": ">"}}, "detail.selector: '>' is not a valid"),
        ({"fields": ["a:b"]}, "selector: is missing"),
        ({"source": "feed", "selector": "item"}, 'selector: source = "feed" finds its own items'),
        ({"source": "product", "fields": ["cost"]}, "has no 'cost'; choose from name, price"),
        ({"source": "text", "selector": ">"}, "selector: '>' is not a valid CSS selector"),
    ],
)
def test_mistakes_name_their_key(config, problem):
    with pytest.raises(InvalidJobError, match=re.escape(problem)):
        job_of(**config)


def test_a_script_may_have_placeholders():
    job = job_of(scripted=True, selector="$ n/a", fields=["title", "link:-"])
    assert (job.source, job.identity) == ("auto", [])


@pytest.mark.parametrize(
    ("config", "implied"),
    [
        ({}, ([], ["id"], ["new"])),
        ({"hash_fields": ["link"]}, ([], ["link"], ["new"])),
        ({"alert_on": ["new", "changed"]}, (["id"], [], ["new", "changed"])),
        ({"source": "product"}, (["id"], [], ["new", "changed"])),
        ({"source": "product", "key": ["sku"], "alert_on": ["back"]}, (["sku"], [], ["back"])),
        ({"source": "Text"}, (["url"], [], ["changed"])),
        ({"source": "text", "alert_on": ["new"]}, (["url"], [], ["new"])),
    ],
)
def test_what_a_source_implies(config, implied):
    job = job_of(**config)
    assert (job.key, job.hash_fields, job.alert_on) == implied


PARTS = ["a", ".b", ":not(i)", '[x="@:]"]', "[x='@']", r".c\@d", r".e\.", " > b", "$.@id", "[?@.n]"]


@given(
    st.text("ab @é-", min_size=1).filter(str.strip),
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join),
    st.sampled_from(["", "href", "xlink:href", "@click"]),
)
def test_the_shorthand_means_what_the_table_does(name, selector, att):
    shorthand = f"{name}:{selector}" + (f"@{att}" if att else "")
    table = {"name": name, "selector": selector.strip(), "att": att}
    short, long = (job_of(True, selector="p", fields=[each]).fields for each in (shorthand, table))
    assert short == long
