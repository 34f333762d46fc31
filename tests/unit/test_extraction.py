import pytest
from ada_url import join_url
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.errors import ExtractionError
from spyweb_core.extract import extract
from spyweb_core.extract.html import HtmlDocument
from spyweb_core.messages import Response
from spyweb_core.recipes import Recipe
from spyweb_core.urls import resolve
from spyweb_store.project.job_rules import build_job

URL = "http://shop.test/a/b?q=1#top"


def values(body, field, selector=".item", content_type="text/html"):
    job = build_job(
        {"name": "x", "url": URL, "selector": selector, "fields": [f"v:{field}"]}, scripted=False
    )
    body = body.encode() if isinstance(body, str) else body
    response = Response(200, URL, body, {"content-type": content_type})
    return [item.fields["v"] for item in extract(response, Recipe(job.selector, job.fields)).items]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$<b>5</b>", "$5"),
        ("a<br>b<hr>c<p>d</p>e", "a b c d e"),
        ("<table><tr><td>1<td>2<tr><td>3</table>", "1 2 3"),
        ("a<my-tag>b</my-tag><img alt=x>c", "abc"),
        ("\u2003a\u202f\u3000b\n", "a b"),
        ("a<template>x</template><script>x</script><style>x</style><!--x-->b", "ab"),
        ('a<p hidden>x</p><i style="color:red; DISPLAY: none">x</i>b', "ab"),
        ("<svg><title>icon</title></svg>Buy", "Buy"),
        ("<noscript>No scripts</noscript>", "No scripts"),
        ("&amp;lt; &eacute;", "&lt; é"),
        ("<span>" * 5000 + "deep", "deep"),
        ("", ""),
    ],
    ids=lambda value: value[:30],
)
def test_text_is_what_a_reader_sees(markup, text):
    assert values(f'<div class="item">{markup}</div>', "@text") == [text]


def test_a_script_is_read_when_it_is_asked_for():
    assert values('<p class="item"><script>{"a": 1}</script>', "script") == ['{"a": 1}']


def test_a_field_may_be_the_item_itself():
    page = '<a class="item" title=" x&nbsp; y " data-on href="c"><b>z</b></a>'
    read = {
        field: values(page, field) for field in ("a", "@TITLE", "@data-on", "a@href", "b@Text", "i")
    }
    assert list(read.values()) == [["z"], ["x y"], [""], ["http://shop.test/a/c"], ["z"], [""]]


@pytest.mark.parametrize("selector", ["table > tr", "#t>tr", "i, #t > .row", "table tr, tr.row"])
def test_rows_are_found_once_with_or_without_a_tbody(selector):
    page = "<table id=t><tr class=row><td>1<tr class=row><td>2</table>"
    assert values(page, "td", selector) == ["1", "2"]


@pytest.mark.parametrize(
    ("href", "link"),
    [
        ("", "http://shop.test/a/b?q=1"),
        ("#x", "http://shop.test/a/b?q=1#x"),
        ("  c\n/d/ ", "http://shop.test/a/c/d/"),
        ("//Other.TEST:80\\x", "http://other.test/x"),
        ("http://bücher.test", "http://xn--bcher-kva.test/"),
        ("/x/../%2e/y", "http://shop.test/y"),
        ("http://[bad", "http://[bad"),
    ],
)
def test_links_resolve_as_in_a_browser(href, link):
    assert values(f'<a class="item" href="{href}"></a>', "@href") == [link]


def test_a_query_is_spelt_in_the_pages_own_charset():
    page = '<a class="item" href="/я?q=я&#20013;#я"></a>'.encode("cp1251")
    link = "http://shop.test/%D1%8F?q=%FF%26%2320013%3B#%D1%8F"
    assert values(page, "@href", content_type="text/html; charset=windows-1251") == [link]


@given(st.text("/.%2eE?a=&;~:\\ '#", max_size=8))
def test_the_short_cut_for_plain_paths_agrees_with_the_parser(rest):
    try:
        expected = join_url(URL, f"/{rest}")
    except ValueError:
        expected = f"/{rest}".strip()
    assert resolve(URL, f"/{rest}") == expected


TAGS = ["<div>", '<div class="x">', "<p>", '<b class="x">', "<b>", "</div>", "</b>", "</p>"]
SELECTORS = st.sampled_from(
    ["div", ".x", "b", "div > b", "p, .x", "div div", "b + b", ":first-child"]
)


@given(st.lists(st.sampled_from(TAGS), min_size=5, max_size=40), SELECTORS, SELECTORS)
def test_one_search_of_all_items_agrees_with_a_search_in_each(tags, item_selector, field_selector):
    document = HtmlDocument("<div class=x><b></b><b></b></div>" + "".join(tags), URL)
    items = document.select(item_selector) or document.select("div")
    found = document.first_in_each(items, field_selector)
    expected = [item.css_first(field_selector) for item in items]
    assert [node and node.mem_id for node in found] == [node and node.mem_id for node in expected]


FEED = """
<?xml version="1.0"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="urn:dc" xml:base="/news/">
  <entry dc:id="7"><title>R&D&nbsp;&amp; <![CDATA[&eacute;]]></title>
  <link href="1"/><link href="2"/>
  <dc:creator>Desk</dc:creator><author><name>A</name><uri>B</uri></author></entry>
</feed>"""


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", "R&D & &eacute;"),
        ("link@href", "http://shop.test/news/1"),
        ("link:nth-of-type(2)@href", "http://shop.test/news/2"),
        ("title + link@href", "http://shop.test/news/1"),
        ("creator", "Desk"),
        ("dc|creator", "Desk"),
        ("dc\\:creator", "Desk"),
        ("feed > entry author", "A B"),
        ("@dc:id", "7"),
    ],
)
def test_feeds_are_xml(field, value):
    assert values(FEED, field, "entry", "application/atom+xml") == [value]


def test_xhtml_is_html():
    assert values("<P class=item>a<br>b", "p", content_type="application/xhtml+xml") == ["a b"]


def test_bad_xml_is_an_error_and_never_reads_a_file(tmp_path):
    (tmp_path / "secret").write_text("secret")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for body in (
        "<feed><entry>cut",
        f'<!DOCTYPE a [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]><entry>&x;</entry>',
        f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><entry>&e9;</entry>',
    ):
        with pytest.raises(ExtractionError, match="not well-formed XML"):
            values(body, "@text", "entry", "text/xml")
