import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from spyweb_core.errors import ExtractionError
from spyweb_core.extract import extract, html
from spyweb_core.extract.html_search import matches, matches_of_many
from spyweb_core.fields import Field
from spyweb_core.messages import Response
from spyweb_core.recipes import Recipe

TAGS = st.sampled_from(
    [
        *("<div>", '<div class="x">', '<p class="x y">', "<p class=Y>", "<b class>", "<my-card>"),
        *('<b id=z title="a, .x">', '<i class="é">', "<svg><foreignObject class=x>"),
        *("<table><tr class=x><td>", "</div>", "</b>", "</p>", "text"),
    ]
)
COMPOUNDS = st.sampled_from(
    [
        *("div", "P", "b", "i", "tr", "my-card", "foreignObject", ".x", ".y", ".Y", "p.x.y", ".é"),
        *("\\62", "#z", "b#z", "*", "[title]", 'b[title="a, .x"]', "p:not(.x)", ":is(b, .y)"),
        *("div:has(> b)", "p:nth-child(2n + 1)", ".x:first-child", "b, p", 'b:not([id="z"])'),
    ]
)
COMBINATORS = st.sampled_from([" ", ">", " + ", "~"])
SELECTORS = COMPOUNDS | st.tuples(COMPOUNDS, COMBINATORS, COMPOUNDS).map("".join)


def ids(nodes):
    return [node.mem_id for node in nodes]


@settings(max_examples=400)
@given(
    st.sampled_from(["", "<!doctype html>"]),
    st.lists(TAGS, min_size=8, max_size=40),
    st.lists(SELECTORS, min_size=2, max_size=4),
)
def test_one_walk_finds_what_a_walk_for_each_selector_does(doctype, tags, selectors):
    root = LexborHTMLParser(doctype + "".join(tags)).root
    for selector, nodes in matches_of_many(root, tuple(selectors)).items():
        assert ids(nodes) == ids(matches(root, selector))


def test_only_selectors_that_a_node_leaves_in_doubt_need_a_walk_of_their_own():
    root = LexborHTMLParser("<h2 class=name>a</h2><p><b>b</b><a class=more>c</a>").root
    found = matches_of_many(root, ("h2", ".name", "p > b", "a.more:not([rel])", "[id]", "i"))
    texts = {selector: [node.text() for node in nodes] for selector, nodes in found.items()}
    assert texts == {"p > b": ["b"], "a.more:not([rel])": ["c"], "i": []}


def large_page():
    cards = '<div class=item><h2>a</h2><a href="p">b</a></div><div class=item><h2>c</h2></div>'
    body = f'<h2>not in an item</h2>{cards}<base href="/shop/">' + " " * html.LARGE_PAGE_BYTES
    return Response(200, "http://shop.test/list", body.encode())


def test_a_large_page_gives_its_fields_and_its_base():
    recipe = Recipe(".item", [Field("title", "h2"), Field("link", "a", "href")])
    assert [item.fields for item in extract(large_page(), recipe).items] == [
        {"title": "a", "link": "http://shop.test/shop/p"},
        {"title": "c", "link": ""},
    ]


def test_a_large_page_names_the_one_selector_that_is_invalid():
    with pytest.raises(ExtractionError, match=r"^'a:nonsense' is not a valid"):
        extract(large_page(), Recipe(".item", [Field("title", "h2"), Field("link", "a:nonsense")]))
