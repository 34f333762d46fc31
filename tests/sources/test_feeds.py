import gzip

import pytest

from spyweb_core.errors import ExtractionError
from tests.sources.pages import rows

ENTRY = {
    "title": "Größe & more",
    "link": "http://shop.test/1",
    "date": "2024-03-25T17:30:00Z",
    "author": "Desk",
    "summary": "A lamp. Brass",
    "id": "one",
}
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
RSS = f"""<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" {DC} xmlns:media="urn:media"><channel><title>News</title>
<item><media:title>Photo</media:title><title>Größe &amp; more</title><link>
  /1
</link><guid isPermaLink="false">one</guid><pubDate>Mon, 25 Mar 2024 18:30:00 +0100</pubDate>
<dc:creator>Desk</dc:creator><description><![CDATA[<p>A <b>lamp</b>.<p>Brass]]></description>
</item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/"><entry><id>one</id>
<title type="html">&lt;b>Größe&lt;/b> &amp;amp; more</title><link rel="edit" href="x"/>
<link href="1"/><updated>2025-01-01T00:00:00Z</updated><published>2024-03-25T17:30:00Z</published>
<author><name>Desk</name><uri>/desk</uri></author><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml"><p>A <b>lamp</b>.</p>Brass</div></content>
</entry></feed>"""
RDF = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {DC}
xmlns="http://purl.org/rss/1.0/"><channel><title>News</title></channel><item rdf:about="one">
<title>Größe &amp;amp; more</title><link>http://shop.test/1</link><dc:creator>Desk</dc:creator>
<dc:date>2024-03-25T17:30Z</dc:date><description>A lamp. Brass</description></item></rdf:RDF>"""
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
<url><image:image><image:loc>/1.png</image:loc></image:image><loc>http://shop.test/1</loc>
<lastmod>2024-03-25</lastmod></url></urlset>"""
OLD_DOCTYPE = '?><!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "rss.dtd">'

FORMS = {
    "rss": RSS,
    "atom": ATOM,
    "rdf": RDF,
    "bom and crlf": RSS.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines first": "\n\n" + RSS,
    "utf-16": RSS.replace("UTF-8", "UTF-16").encode("utf-16"),
    "latin-1": RSS.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "html entities": RSS.replace("ö", "&ouml;").replace("&amp;", "&"),
    "control characters": RSS.replace("Desk", "Desk\x0b&#8;\0"),
    "undeclared prefix": RSS.replace(DC, ""),
    "letter case": RSS.replace("pubDate", "pubdate").replace("rss", "RSS"),
    "doctype": RSS.replace("?>", OLD_DOCTYPE),
    "bare html": RSS.replace("<![CDATA[", "").replace("]]>", "<img src=a.png>"),
    "gzip": gzip.compress(RSS.encode()),
}


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_entry(form, content_type):
    assert rows(FORMS[form], content_type) == [ENTRY]


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP,
        gzip.compress(SITEMAP.encode()),
        SITEMAP.replace("urlset", "sitemapindex").replace("url>", "sitemap>"),
    ],
    ids=["plain", "gzip", "index"],
)
def test_sitemaps(body):
    link = "http://shop.test/1"
    expected = dict.fromkeys(ENTRY, "") | {"link": link, "id": link, "date": "2024-03-25"}
    assert rows(body, "application/octet-stream") == [expected]


def rss(*items):
    return f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def test_entries_without_an_id_are_still_told_apart():
    same_link = "<link>/log</link><title>{}</title>"
    entries = rows(rss(same_link.format(1), same_link.format(2), "<title>vector&lt;int></title>"))
    ids = ["http://shop.test/log 1", "http://shop.test/log 2", "vector<int>"]
    assert [entry["id"] for entry in entries] == ids


def test_a_permalink_is_a_link():
    assert rows(rss("<guid>http://shop.test/1</guid>"))[0]["link"] == "http://shop.test/1"


def test_fields_can_be_chosen():
    fields = ["title", {"name": "year", "selector": "date", "regex": r"\d{4}"}]
    assert rows(RSS, source="feed", fields=fields) == [
        {"title": "Größe & more", "year": "2024", "id": "one"}
    ]


def test_an_empty_feed_is_no_error():
    assert rows(rss()) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<!DOCTYPE html><p>An <feed> tag", "not an RSS or Atom feed.*add selector"),
        ("<error>Try later</error>", "not an RSS or Atom feed"),
        ('{"items": []}', "is JSON.*add selector"),
        ("", "not an RSS or Atom feed"),
        (RSS[:-20], "not well-formed XML"),
        (RSS.replace("</channel></rss>", ""), "not well-formed XML"),
        (rss(*["<x:y/>"] * 500)[:-16], "not well-formed XML"),
        (gzip.compress(RSS.encode())[:-30], "damaged gzip"),
    ],
    ids=range(8),
)
def test_what_is_no_whole_feed_fails(body, cause):
    with pytest.raises(ExtractionError, match=cause):
        rows(body)


@pytest.mark.parametrize(
    ("before", "after"), [("<br /><b>Warning</b>: no key<br>", ""), ("", "<script>ads()</script>")]
)
def test_what_a_server_prints_around_a_feed_is_ignored(before, after):
    assert rows(before + RSS + after) == [ENTRY]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("R&D; or AT&T", "R&D; or AT&T"),
        ("Now < $5, <3", "Now < $5, <3"),
        ("a &#55357;&#56832; &#xD83D;&#xde00;&#33;", "a 😀 😀!"),
        ("a\uffff&#xFFFE;b &#xD83D; &#x; it&#146;s", "a b \ufffd &#x; it’s"),
    ],
)
def test_slips_in_a_title_do_not_lose_the_feed(written, title):
    assert rows(rss(f"<title>{written}</title>"))[0]["title"] == title
