"""What could be watched on one response, the likeliest first."""

import html
import re
from contextlib import suppress

import orjson

from spyweb_core.errors import ExtractionError
from spyweb_core.extract import extract
from spyweb_core.job import Job
from spyweb_core.messages import Response
from spyweb_core.recipes import recipe_of
from spyweb_core.sources import completed
from spyweb_core.suggest.columns import describe
from spyweb_core.suggest.data import json_suggestions, xml_suggestions
from spyweb_core.suggest.drafts import CREDIBLE, Findings, Suggestion
from spyweb_core.suggest.lists import ranked_lists
from spyweb_core.suggest.paging import next_page_selector
from spyweb_core.suggest.roles import Outline
from spyweb_core.suggest.tree import Element, Tree
from spyweb_core.suggest.vocabulary import words_of
from spyweb_core.urls import resolve

_MAX_LISTS = 4
_GZIP = b"\x1f\x8b"
_FEED = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:rss|feed|RDF|urlset|sitemapindex)[\s>]")
_FEED_LINKS = 'link[rel~="alternate"][href]:is([type*="rss+xml"], [type*="atom+xml"])'
_MOUNT_POINTS = frozenset(
    """root app next nuxt main content list results products items jobs posts feed grid""".split()  # noqa: SIM905
)


def findings_of(response: Response) -> Findings:
    text = response.decoded()[1].lstrip("\ufeff")
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if _FEED.match(text[:5000]) or response.body.startswith(_GZIP):
        return Findings(_read_as(response, Suggestion("feed")), _feed_title(text))
    if "\0" in text[:1000] or text.startswith("%PDF"):
        raise ExtractionError(f"this is {kind or 'a binary file'}, and not a page, a feed or JSON")
    with suppress(orjson.JSONDecodeError):
        return Findings(json_suggestions(orjson.loads(text))[:_MAX_LISTS])
    if kind.endswith("xml") and "xhtml" not in kind:
        return Findings(xml_suggestions(text)[:_MAX_LISTS])
    if kind in ("text/plain", "text/markdown", "text/csv"):
        return Findings(_read_as(response, Suggestion("text")))
    return _page_findings(response, Tree(text))


def _page_findings(response: Response, tree: Tree) -> Findings:
    outline = Outline(tree)
    ranked = ranked_lists(outline)[:_MAX_LISTS]
    merit = ranked[0].score if ranked else 0.0
    worthy = [each for each in ranked if each.score >= max(merit / 10, CREDIBLE / 4)]
    lists = list({each.selector: each for each in [describe(outline, x) for x in worthy]}.values())
    products = _read_as(response, Suggestion("product")) if _may_have_products(tree) else []
    # On one product's page, the lists are of other things: reviews, and what else to buy.
    own_page = [each for each in products if each.count == 1 or merit < CREDIBLE]
    others = [each for each in products if each not in own_page]
    others += [*_linked_feeds(response, tree), _whole_text(tree)]
    title = tree.parser.css_first("title")
    return Findings(
        own_page + (lists + others if merit >= CREDIBLE else others + lists),
        " ".join(title.text().split()) if title else "",
        is_html=True,
        next_page=next_page_selector(tree),
        merit=float("inf") if own_page else merit,
        text_size=tree.body.size,
        has_scripts=tree.parser.css_first('script:not([type*="json"])') is not None,
        looks_unfinished=tree.body.size < 50 or any(map(_is_mount_point, tree.elements)),
    )


def _read_as(response: Response, suggestion: Suggestion) -> list[Suggestion]:
    """With what its source finds, or not at all if that is nothing."""
    job = completed(Job("draft", url=response.url, **suggestion.as_config()))
    try:
        items = extract(response, recipe_of(job, [], response.url)).items
    except ExtractionError:
        if suggestion.kind == "feed":
            raise
        return []
    suggestion.count = len(items)
    suggestion.examples = [next(filter(None, each.fields.values()), "")[:120] for each in items[:3]]
    return [suggestion] if items or suggestion.kind == "feed" else []


def _feed_title(text: str) -> str:
    title = re.search(r"<title[^>]{0,99}>(?:<!\[CDATA\[)?([^<\]]*)", text[:5000])
    return html.unescape(title[1]).strip() if title else ""


def _may_have_products(tree: Tree) -> bool:
    scripts = tree.parser.css('script[type*="ld+json"]')
    microdata = tree.parser.css_first('[itemtype*="/product" i]')
    return microdata is not None or any("Product" in each.text() for each in scripts)


def _linked_feeds(response: Response, tree: Tree) -> list[Suggestion]:
    links = (each.attributes for each in tree.parser.css(_FEED_LINKS))
    urls = {resolve(response.url, each["href"] or ""): each.get("title") for each in links}
    return [
        Suggestion("feed", examples=[title or url], url=url)
        for url, title in urls.items()
        if url.startswith(("http://", "https://"))
    ][:2]


def _whole_text(tree: Tree) -> Suggestion:
    for selector in ("main", '[role="main"]', "article", "#content", "#main"):
        if len(found := tree.select(selector)) == 1 and found[0].size:
            return Suggestion("text", 1, [found[0].text[:120]], selector)
    return Suggestion("text", 1, [tree.body.text[:120]], "body")


def _is_mount_point(element: Element) -> bool:
    if element.size > 20 or element.end - element.number > 40:
        return False
    names = words_of(element.get("id")) & _MOUNT_POINTS if element.tag != "a" else ()
    waits = words_of(element.get("class")) & {"skeleton", "spinner", "loading"}
    return bool(names or waits) or (
        element.tag in ("main", "app-root", "tbody") and not element.size
    )
