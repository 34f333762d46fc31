"""Text regions, images, next pages, details, explanations and edits."""

import pytest

from spyweb_core.extract import explain, extract
from spyweb_core.messages import Layout
from spyweb_core.recipes import detail_recipe, recipe_of
from tests.sources import test_feeds, test_products
from tests.sources.pages import URL, job_of, read, response_of, rows, typed, values

TERMS = """<title>Terms</title><nav>Menu</nav><main><h1>Terms</h1><p>One
  <b>long</b> line.<br>Another.<script>1</script><table><tr><td>Fee<td>5</table>
<pre>a
<i>b</i></pre></main>"""
LINES = "Terms\nOne long line.\nAnother.\nFee 5\na\nb"


@pytest.mark.parametrize(
    ("body", "content_type", "selector", "text"),
    [
        (TERMS, "text/html", "main", LINES),
        (TERMS, "text/html", "", f"Menu\n{LINES}"),
        (TERMS, "text/html", "h1, pre", "Terms\na\nb"),
        ("a <b>\r\n\r\n c", "text/plain", "", "a <b>\nc"),
        ('{"b": 1, "a": "x"}', "application/json", "", '{\n"a": "x",\n"b": 1\n}'),
        ('{"a": "x\\ny"}', "text/html", "$.a", "x\ny"),
        ("<a><p>x</p><p>y</p></a>", "text/xml", "", "x\ny"),
    ],
)
def test_a_region_keeps_its_lines(body, content_type, selector, text):
    assert rows(body, content_type, source="text", selector=selector) == [
        {"url": URL, "text": text}
    ]


@pytest.mark.parametrize("body", ["<p>Sign in", "<main> </main>"])
def test_a_missing_or_blank_region_is_no_item(body):
    assert rows(body, source="text", selector="main") == []


def test_a_page_is_named_by_the_address_that_was_asked_for_less_its_secrets():
    def name(url):
        redirected = response_of(TERMS, url="http://shop.test/?session=1")
        return extract(redirected, recipe_of(job_of(source="text"), [], url)).items[0].fields["url"]

    assert name(URL) == URL
    assert name(f"{URL}?key=first") != name(f"{URL}?key=second")
    assert "first" not in name(f"{URL}?key=first")


@pytest.mark.parametrize(
    ("markup", "next_page", "url"),
    [
        ('<a class=n href="?p=2#top">', ".n", f"{URL}?p=2"),
        ('<li class=n><a href="/2">', ".n", "http://shop.test/2"),
        ('<a href="/2"><i class=n></i></a>', ".n", "http://shop.test/2"),
        ('<base href="/x/"><link rel=next href=2>', "[rel=next]", "http://shop.test/x/2"),
        ('<button data-to="/2">', "button@data-to", "http://shop.test/2"),
        ('<a class=n>x</a><a class=n href="/2">', ".n", "http://shop.test/2"),
        ('<a href="/1">1</a><span class=n>Next</span>', ".n", None),
        *((f'<a href="{dead}">', "a", None) for dead in ("", "#", "javascript:go()", "b")),
    ],
)
def test_the_next_page_of_html(markup, next_page, url):
    assert read(markup, selector="p", fields=["a:b"], next_page=next_page).next_url == url


@pytest.mark.parametrize(
    ("value", "url", "warned"),
    [
        ('"?p=2"', f"{URL}?p=2", False),
        ('{"href": "http://shop.test/2"}', "http://shop.test/2", False),
        *((last, None, False) for last in ("null", "false", '""')),
        ('"eyJpZCI6Mn0="', None, True),
        ("2", None, True),
    ],
)
def test_the_next_page_of_json(value, url, warned):
    extraction = read(f'{{"next": {value}}}', selector="$.a", fields=["a:b"], next_page="$.next")
    assert (extraction.next_url, bool(extraction.warnings)) == (url, warned)


def test_the_next_page_of_a_feed():
    feed = '<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="/2"/></feed>'
    assert read(feed, next_page="link[rel=next]").next_url == "http://shop.test/2"


@pytest.mark.parametrize(("body", "selector"), [("<b>1.299</b>", "b"), ('{"b": "1.299"}', "$.b")])
def test_a_detail_page_is_one_item(body, selector):
    detail = {"fields": [{"name": "pay", "selector": selector, "type": "number"}]}
    job = job_of(detail=detail, decimal=",")
    items = extract(response_of(body), detail_recipe(job, job.detail)).items
    assert [item.fields for item in items] == [{"pay": "1299"}]


def test_an_image_is_found_however_it_is_loaded():
    images = [
        '<img src="/1.png">',
        '<img src="/wait.gif" data-src="/1.png">',
        '<img src="data:image/gif,x" srcset="/1.png 1x, /2.png 2x">',
        '<img src="data:image/gif,x">',
    ]
    found = values(typed("image", *images, field={"selector": "img"}))
    assert found == ["http://shop.test/1.png"] * 3 + [""]
    fields = [{"name": "v", "selector": "a", "type": "image"}]
    assert rows('{"a": "/1.png"}', selector="$", fields=fields) == [{"v": found[0]}]


SOURCES = {
    "dom": ("<p><b>5</b>", {"selector": "p", "fields": ["a:b"]}),
    "json": ('[{"b": 5}]', {"selector": "$[*]", "fields": ["a:b"]}),
    "feed": (test_feeds.RSS, {}),
    "product": (test_products.FORMS["plain"], {"source": "product"}),
    "text": (TERMS, {"source": "text"}),
}


@pytest.mark.parametrize("parser", SOURCES)
def test_every_source_is_explained(parser):
    body, config = SOURCES[parser]
    job = job_of(**config)
    (entry,) = explain(response_of(body), recipe_of(job, []))
    assert entry["parser"] == parser
    assert all(entry["field_match_html"][field.name] for field in job.fields)


@pytest.mark.parametrize("source", ["dom", "json"])
def test_a_field_that_gains_a_type_is_still_read_as_before(source):
    body, config = SOURCES[source]
    before = job_of(**config)
    after = job_of(**config | {"fields": [{"name": "a", "selector": "b", "regex": "x"}]})
    recipe = recipe_of(after, [Layout(1, before.fields, [])])
    assert extract(response_of(body), recipe).items[0].former == {1: {"a": "5"}}


@pytest.mark.parametrize("kind", ["application/javascript", "text/yaml; charset=utf-8"])
def test_text_that_is_no_markup_keeps_its_lines_and_angle_brackets(kind):
    text = "a = 1\nif (a<b) x()"
    assert rows(text, kind, source="text")[0]["text"] == text


def test_markup_under_a_vague_type_is_still_read_as_a_page():
    page = " <p>one</p><script>x</script><p>two</p>"
    assert rows(page, "application/octet-stream", source="text")[0]["text"] == "one\ntwo"
