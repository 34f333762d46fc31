import json
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.errors import ExtractionError
from spyweb_core.messages import Response
from spyweb_core.suggest.findings import findings_of
from spyweb_core.suggest.paging import next_page_selector
from spyweb_core.suggest.picking import pick_field, pick_items
from spyweb_core.suggest.preview import preview
from spyweb_core.suggest.survey import web_address
from spyweb_core.suggest.tree import Tree
from spyweb_core.suggest.vocabulary import is_generated
from spyweb_store.project.job_rules import build_job
from tests.builder import made_pages, other_layouts
from tests.builder.evaluation import is_main_list, labelled_pages
from tests.builder.made_pages import THINGS, each

URL = "https://shop.example/all"


def response(body, kind="text/html"):
    return Response(
        200, URL, body.encode() if isinstance(body, str) else body, {"content-type": kind}
    )


def rows_of(suggestion, page):
    """Through TOML, the loader and the extractor, as a saved job would go."""
    text = tomlkit.dumps({"name": "x", "url": URL, **suggestion.as_config()})
    return preview(page, build_job(tomllib.loads(text), scripted=False)).rows


def first(body, kind="text/html"):
    page = response(body, kind)
    suggestion = findings_of(page).suggestions[0]
    return suggestion, rows_of(suggestion, page)


def path_to(tree, selector, place=0):
    line = list(tree.select(selector)[place].lineage())[:-1]
    return [element.parent.children.index(element) for element in reversed(line)]


def test_the_first_suggestion_is_the_main_list_on_most_pages():
    pages = list(labelled_pages())
    missed = [
        name
        for name, body, label in pages
        if not is_main_list(body, first(body)[0].selector, label)
    ]
    assert len(pages) == 20
    assert len(missed) <= 1, missed


@pytest.mark.parametrize(("make", "label"), other_layouts.LABELLED)
def test_the_main_list_is_told_from_its_rivals(make, label):
    assert is_main_list(make().encode(), first(make())[0].selector, label)


def test_an_item_whose_title_sounds_like_a_side_note_is_still_an_item():
    roles = ["Benefits adviser", *made_pages.ROLES, "Sponsored content editor"]
    cards = each('<div class="job"><h3>{text}</h3><a href="/{n}">Apply</a></div>', roles)
    assert [row["title"] for row in first(cards)[1]] == roles


def test_a_card_names_the_items_and_not_the_column_around_it():
    assert first(other_layouts.grid_in_rows())[0].selector == ".card"


def test_a_list_that_is_set_in_table_columns_is_one_list():
    def column(letter, side):
        entries = made_pages.links('<li><a href="/{n}">{text}</a>', f"{letter} {side} entry", 4)
        return f"<td><ul>{entries}</ul>"

    tables = (f"<table><tr>{column(x, 'left')}{column(x, 'right')}</table>" for x in "ABC")
    assert first("".join(tables))[0].count == 24


def test_a_shop_gets_title_link_price_and_its_lazy_image():
    suggestion, rows = first(made_pages.theme_shop())
    assert rows[1] == {
        "title": "Oak desk lamp",
        "link": "https://shop.example/product/2/",
        "price": "33",
        "image": "https://shop.example/img/2.jpg",
    }
    assert (suggestion.key, suggestion.alert_on) == (["link"], ["new", "changed"])


@pytest.mark.parametrize(
    "sale",
    [
        '<del><span class="amount">$999</span></del> <ins><span class="amount">$5</span></ins>',
        '<span class="amount price-old">$999</span> <span class="amount">$5</span>',
    ],
)
def test_the_price_is_never_the_former_one(sale):
    card = '<li class="card"><a href="/{n}">{text}</a><p class="price">PRICE</p></li>'
    cards = each(card.replace("PRICE", '<span class="amount">$7</span>'), THINGS[:5])
    _, rows = first(f"<ul>{cards}{each(card.replace('PRICE', sale), THINGS[5:8])}</ul>")
    assert [row["price"] for row in rows] == ["7"] * 5 + ["5"] * 3


@pytest.mark.parametrize(
    ("make", "redeploy"),
    [
        (made_pages.styled_job_board, {"css-": "css-z", "sc-": "sc-Q", "kXyzQp": "pLmNbV"}),
        (made_pages.magazine, {"a8Xk2": "Qq1_x", "Zz91q": "b77Ty", "p0Lm3": "9aaXc"}),
        (
            made_pages.utility_shop,
            {"rounded-lg p-4": "p-6", "font-medium": "font-bold", "flex": "grid"},
        ),
    ],
)
def test_selectors_survive_new_class_names_and_a_new_banner(make, redeploy):
    suggestion, rows = first(body := make())
    for old, new in {
        **redeploy,
        "<body>": "<body><div><div><div><p>Sale!</div></div></div>",
    }.items():
        body = body.replace(old, new)
    assert rows_of(suggestion, response(body)) == rows


def test_names_that_people_wrote_are_not_taken_for_hashes():
    assert not any(
        map(is_generated, ["productCard", "job-item", "h2", "toctree-l1", "SearchResult"])
    )
    assert all(map(is_generated, ["css-1x2y3z4", "kXyzQp", "_3fG9a", "x1lliihq", "jsx-381934"]))


def test_a_table_is_named_by_its_header_which_is_no_item():
    body = each("<tr><td><a href='/{n}'>{text}</a><td>Room {n}<td>2026-03-0{n}", THINGS[:6])
    _, rows = first(f"<table><tr><th>Lot<th>Shown in<th>Closes{body}</table>")
    assert len(rows) == 6
    assert (rows[0]["shown_in"], rows[0]["date"]) == ("Room 1", "2026-03-01")


def test_headlines_are_the_items_and_their_sections_are_not():
    teasers = each(
        '<div><h3><a href="/a/{n}">{text} <em>now</em> <em>here</em></a></h3></div>', THINGS[:4]
    )
    sections = each(f'<section><h2><a href="/s/{{n}}">{{text}}</a></h2>{teasers}</section>', "ABC")
    assert first(sections)[0].count == 12


def test_a_short_list_under_the_heading_beats_a_long_menu_above_it():
    menu = made_pages.links('<a href="/m{n}">{text}</a>', "Department", 30)
    roles = each('<li><a href="/v/{n}">{text}</a> <em>Oslo</em>', made_pages.ROLES[:3])
    assert first(f"<div>{menu}</div><h1>Careers</h1><ul>{roles}</ul>")[0].count == 3


def test_a_title_that_is_cut_short_is_read_from_its_tooltip():
    _, rows = first(each('<h3><a href="/{n}" title="{text}, tall">{text}…</a></h3>', THINGS))
    assert rows[0]["title"] == "Brass desk lamp, tall"


def test_a_link_that_differs_at_each_visit_is_no_key():
    suggestion, _ = first(each("<article><a href='/{n}?sessionid=7'>{text}</a></article>", THINGS))
    assert suggestion.key == ["title"]


@pytest.mark.parametrize(
    "link",
    [
        '<a rel="next" href="?p=2">2</a>',
        '<a class="btn" href="?p=2">Next »</a>',
        '<li class="pager-next"><a href="?p=2"><i></i></a></li>',
        '<a aria-label="Next page" href="?p=2"></a>',
        '<a href="?p=2">Nächste Seite</a>',
        '<a href="?p=2">›</a>',
    ],
)
def test_the_next_page_is_found_by_what_says_next(link):
    selector = next_page_selector(Tree(link))
    later = Tree(f'<a class="btn" href="?p=0">Previous</a>{link}')
    assert [each.get("href") for each in later.select(selector)] == ["?p=2"]
    assert next_page_selector(Tree('<a rel="next" href="install.html">Next</a>')) is None


def test_json_gets_paths_to_its_main_list():
    hits = [
        {
            "id": n,
            "name": name,
            "price": {"amount": n + 0.5},
            "tags": [{"t": 1}] * 3,
            "in stock": True,
        }
        for n, name in enumerate(THINGS)
    ]
    document = {"facets": [{"v": n} for n in range(20)], "data": {"top hits": hits}}
    suggestion, rows = first(json.dumps(document), "text/plain")
    assert (suggestion.selector, suggestion.key) == ('$.data["top hits"][*]', ["id"])
    assert rows[1].items() >= {"title": THINGS[1], "price": "1.5", "in_stock": "true"}.items()


def test_feeds_are_noticed_whether_given_or_linked():
    items = each("<item><title>{text}</title><link>https://a.example/{n}</link></item>", THINGS)
    feed = f'<?xml version="1.0"?><rss><channel><title>Lamps</title>{items}</channel></rss>'
    suggestion, rows = first(feed, "text/html")
    assert (suggestion.kind, [row["title"] for row in rows]) == ("feed", THINGS)
    linked = findings_of(response(made_pages.magazine())).suggestions
    assert [each.url for each in linked if each.kind == "feed"] == ["https://shop.example/feed.xml"]


def test_other_xml_gets_its_repeating_element():
    jobs = each("<Job><Ref>{n}</Ref><Title>{text}</Title><Url>/j/{n}</Url></Job>", THINGS)
    _, rows = first(f"<Source><Publisher>Firm</Publisher>{jobs}</Source>", "application/xml")
    assert [row["title"] for row in rows] == THINGS


def test_on_a_product_page_its_data_comes_before_other_products():
    data = {"@type": "Product", "name": "Lamp", "offers": {"price": "12.50"}}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    suggestion, rows = first(made_pages.theme_shop() + script)
    assert (suggestion.kind, rows[0]["price"]) == ("product", "12.5")


def test_a_product_in_microdata_is_suggested():
    suggestion, rows = first(
        '<main itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Lamp</h1>'
        '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
        '<b itemprop="price" content="12.50">$12.50</b></p></main>'
    )
    assert (suggestion.kind, rows[0]["price"]) == ("product", "12.5")


def test_a_page_with_no_list_is_watched_as_text():
    suggestion, rows = first(
        "<nav><a href=/a>Home</a><a href=/b>Help</a></nav><main>Our terms.</main>"
    )
    assert (suggestion.kind, rows[0]["text"]) == ("text", "Our terms.")


def test_paragraphs_are_text_and_no_list():
    assert (
        first(each("<p>Clause {n} says that the {text} stays ours until paid for.", THINGS))[0].kind
        == "text"
    )


def test_a_list_for_readers_without_scripts_needs_no_browser():
    topics = each('<div class="topic"><a href="/t/{n}">{text}</a></div>', THINGS)
    assert len(first(f"<body><div id=app></div><noscript>{topics}</noscript>")[1]) == len(THINGS)


def test_a_binary_file_is_refused_by_its_type():
    with pytest.raises(ExtractionError, match="this is image/png"):
        findings_of(response(b"\x89PNG\r\n\x1a\n\0\0\0", "image/png"))


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.com/a b ", "https://example.com/a%20b"),
        ("<HTTP://Example.com>", "http://example.com/"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("example.com?to=http://b.example", "https://example.com/?to=http://b.example"),
    ],
)
def test_addresses_are_read_as_people_type_them(typed, url):
    assert web_address(typed) == url


@pytest.mark.parametrize(
    ("make", "clicked", "count"),
    [
        (made_pages.theme_shop, "bdi", 12),
        (made_pages.theme_shop, "#secondary a", 18),
        (made_pages.utility_shop, "h3 + p", 12),
        (made_pages.styled_job_board, "time", 9),
        (made_pages.grouped_job_board, ".location", 9),
        (made_pages.magazine, "aside a", 12),
    ],
)
def test_one_click_chooses_the_list_around_it(make, clicked, count):
    tree = Tree(make())
    suggestion = pick_items(tree, [path_to(tree, clicked, 1)])
    assert suggestion.count == count
    assert any(item.holds(tree.select(clicked)[1]) for item in tree.select(suggestion.selector))


def test_a_second_click_adds_the_items_that_were_missed():
    top = each('<div class="deal"><h3><a href="/d{n}">{text}</a></h3></div>', THINGS[:3])
    rest = each('<div class="offer"><h3><a href="/o{n}">{text}</a></h3></div>', THINGS[3:])
    tree = Tree(f"<header><h3>Shop</h3></header><section>{top}</section><div>{rest}</div>")
    clicks = [path_to(tree, ".offer a"), path_to(tree, ".deal a")]
    assert [pick_items(tree, clicks[:n]).count for n in (1, 2)] == [9, 12]


def test_a_click_on_a_lone_price_follows_it_under_the_heading():
    tree = Tree(body := '<h1>Lamp</h1><div><p>Brass.</p><b class="cost">€12,50</b></div>')
    suggestion = pick_items(tree, [path_to(tree, "b")])
    assert rows_of(suggestion, response(body)) == [{"title": "Lamp", "price": "12.5"}]
    assert (suggestion.key, suggestion.alert_on) == (["title"], ["new", "changed"])


def test_a_clicked_field_is_read_from_every_item():
    tree = Tree(body := made_pages.styled_job_board())
    suggestion, _ = first(body)
    field = pick_field(tree, suggestion.selector, path_to(tree, "a + span", 4), ["title", "text"])
    suggestion.fields.append(field)
    assert [row["text_2"] for row in rows_of(suggestion, response(body))] == [
        f"Firm {n}" for n in range(1, 10)
    ]
    with pytest.raises(ExtractionError, match="outside the items"):
        pick_field(tree, suggestion.selector, path_to(tree, "label"), [])


TAGS = st.sampled_from(
    [
        "div",
        "li",
        "a",
        "h2",
        "tr",
        "td",
        "table",
        "img",
        "p",
        "dt",
        "x:y",
        "svg",
        "time",
        "form",
        "select",
        "é",
    ]
)
ATTRIBUTES = st.sampled_from(
    [
        "",
        "href=/a",
        "href=/b1",
        "class='a 1 b:c'",
        "class=price",
        "id='x y'",
        "src=i",
        "datetime=x",
        "class=é²",
    ]
)
MARKUP = st.recursive(
    st.sampled_from(["", "Brass desk lamp", "$5", "Next", "1 May 2026"]),
    lambda inner: st.builds(
        lambda tag, attributes, parts, times: "".join(
            f"<{tag} {attributes}>{''.join(parts)}{n or ''}</{tag}>" for n in range(times)
        ),
        TAGS,
        ATTRIBUTES,
        st.lists(inner, max_size=3),
        st.integers(1, 4),
    ),
    max_leaves=8,
)


@given(MARKUP, st.integers(0, 1000))
def test_whatever_is_suggested_or_picked_is_a_job_that_finds_items(body, click):
    page, tree = response(f"<body>{body}."), Tree(f"<body>{body}.")
    path = path_to(tree, "*", click % len(tree.elements))
    for suggestion in [*findings_of(page).suggestions, pick_items(tree, [path])]:
        assert len(rows_of(suggestion, page)) == min(suggestion.count, 50) > 0


@given(
    st.recursive(
        st.none() | st.integers(0, 9) | st.text(max_size=3),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.text(max_size=3) | st.just("price"), inner)
        ),
        max_leaves=12,
    )
)
def test_whatever_is_suggested_for_json_finds_items(document):
    page = response(json.dumps([document]), "application/json")
    for suggestion in findings_of(page).suggestions:
        assert rows_of(suggestion, page)
