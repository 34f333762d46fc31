import json

import jsonpath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.errors import ExtractionError
from spyweb_core.extract.json_paths import finder
from tests.sources.pages import rows

LAMP = {
    "name": " Brass\nlamp ",
    "price": 19.90,
    "id": 7,
    "stock": False,
    "note": None,
    "url": "../lamps/7",
    "@type": "Lamp",
    "dc:creator": "Desk",
    "first name": "A",
    "tags": ["old", "brass"],
    "size": {"w": 2, "h": 1},
    "offers": [{"by": "a@b", "n": 1}, {"by": "c", "n": 2}],
}
BODY = json.dumps({"data": {"items": [LAMP]}}, ensure_ascii=False)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *((path, "Brass lamp") for path in ("name", "$.name", "@.name", ".name", "$['name']")),
        *((path, "Lamp") for path in ("$.@type", "@type", "['@type']")),
        *((path, "") for path in ("note", "missing", "name.x", "tags[5]", "note@href")),
        *((path, "old, brass") for path in ("tags", "tags[*]", "tags[0:2]")),
        *((path, "brass") for path in ("tags[1]", "tags.1", "tags[-1]")),
        ("price", "19.9"),
        ("id", "7"),
        ("stock", "false"),
        ("url@href", "http://shop.test/lamps/7"),
        ("dc:creator", "Desk"),
        ("$['first name']", "A"),
        ("size", '{"h": 1, "w": 2}'),
        ("offers[?@.by == 'a@b'].n", "1"),
        ("$..w", "2"),
    ],
)
def test_fields_are_paths_from_the_item(path, value):
    assert rows(BODY, selector="$.data.items[*]", fields=[f"v:{path}"]) == [{"v": value}]


@pytest.mark.parametrize(
    "selector",
    ["$.data.items", "$..items", " $.data['items']", "$..items[?(@.price == 19.9)]", "$.*.*[0]"],
)
def test_a_list_stands_for_its_members(selector):
    assert rows(BODY, selector=selector, fields=["id:id"]) == [{"id": "7"}]


def test_a_lone_row_stays_a_row():
    assert rows("[[1, 2]]", selector="$[*]", fields=["a:[0]", "b:$[1]"]) == [{"a": "1", "b": "2"}]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('[{"a": "Größe"}]'.encode("utf-8-sig"), "application/json"),
        ('[{"b": "<meta charset=koi8-r>", "a": "Größe"}]', "application/json"),
        ('[{"a": "Größe"}]'.encode("utf-16"), "text/plain"),
        ('[{"a": "Größe"}]'.encode("latin-1"), "application/json; charset=ISO-8859-1"),
        (')]}\',\r\n[{"a": "Gr\\u00f6ße\t", "b": NaN}, null]\r\n', "application/xml"),
    ],
)
def test_json_as_servers_send_it(body, content_type):
    assert rows(body, content_type, selector="$", fields=["a:a"]) == [{"a": "Größe"}]


def test_half_an_emoji_is_replaced():
    assert rows('["a\\ud83d"]', selector="$[*]", fields=["a:$"]) == [{"a": "a\ufffd"}]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<!doctype html><p>Sign in", "not valid JSON: it is HTML"),
        ('[{"a": 1}, {"a"', "not valid JSON: .* line 1 column"),
        ("", "it is empty"),
        ('{"error": "Too many requests"}', "the reply is an error: Too many requests"),
        ('{"error": {"code": 429}, "ok": false}', "the reply is an error: .*429"),
    ],
)
@pytest.mark.parametrize("selector", ["$[*]", "$.items[*]"])
def test_an_error_reply_is_no_empty_list(body, cause, selector):
    with pytest.raises(ExtractionError, match=cause):
        rows(body, selector=selector, fields=["a:a"])


def test_an_empty_list_is_no_error():
    assert rows('{"items": [], "errors": []}', selector="$.items", fields=["a:a"]) == []


VALUES = st.recursive(
    st.integers(0, 3) | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab0"), inner),
    max_leaves=8,
)


@given(VALUES, st.lists(st.sampled_from([".a", ".b", "[0]", "[1]"]), max_size=3), st.booleans())
def test_the_short_cut_for_plain_paths_agrees_with_the_library(value, steps, each):
    path = "$" + "".join(steps) + "[*]" * each
    assert finder(path)(value) == jsonpath.findall(path, value)
