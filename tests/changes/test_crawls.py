"""`next_page` and `[detail]`."""

import pytest

from tests.changes.shop import DOWN, KEYED, card, notices, shelf
from tests.support.web import Reply

DETAIL = {"fields": ["maker:.maker"]}
HOOKS = pytest.mark.parametrize(
    "hooks", [None, "function on_success() end"], ids=["plain", "hooked"]
)


def made_by(maker):
    return f'<p class="maker">{maker}</p>'


@HOOKS
async def test_pages_are_followed_to_the_limit_and_never_in_a_circle(watch, link, hooks):
    shop = await watch(link, hooks, next_page=".next", max_pages=2)
    pages = {"2": shelf("/3", b=1), "3": shelf("/2#top", c=1)}
    assert await shop.round(shelf("/2", a=1), **pages) == ["new a", "new b"]
    await shop.edit(max_pages=10)
    assert await shop.round() == ["new c"]
    assert shop.summary.processed == 3


async def test_an_item_is_gone_only_when_the_whole_list_lacks_it(watch):
    shop = await watch(**KEYED, next_page=".next", max_pages=2)
    await shop.round(shelf("/2", a=1, b=1), **{"2": shelf(c=1)})
    for second in (DOWN, "", shelf("/3", c=1)):
        for _ in range(2):
            assert await shop.round(shelf("/2", a=1), **{"2": second}) == []
    assert "longer than max_pages" in shop.summary.warning
    assert await shop.round(**{"2": shelf(b=2, c=1)}) == ["changed b 1>2"]


@pytest.mark.parametrize("former_page", [Reply(status=404), "", shelf(a=1)])
async def test_a_page_that_loses_its_link_is_read_to_see_what_has_gone(watch, former_page):
    shop = await watch(**KEYED, next_page=".next")
    await shop.round(shelf("/2", a=1), **{"2": shelf(b=1)})
    for _ in range(3):
        assert await shop.round(shelf(a=1)) == []
    assert await shop.round(**{"2": former_page}) == []
    assert await shop.round() == ["gone b"]
    assert (shop.summary.error, shop.summary.warning) == (None, None)


@HOOKS
@pytest.mark.parametrize("keys", [{}, KEYED], ids=["plain", "keyed"])
async def test_details_are_fetched_for_new_items_only(watch, web, link, hooks, keys):
    shop = await watch(link, hooks, detail=DETAIL, **keys)
    web["/p/a"], web["/p/b"] = made_by("Ash"), made_by("Birch")
    await shop.round(shelf(a=1))
    assert await shop.round(shelf(b=1, a=1)) == ["new b"]
    assert [fields["maker"] for fields in shop.project.stored()] == ["Ash", "Birch"]
    assert len(web.at("/p/a")) == 1


async def test_details_can_be_watched_for_changes(watch, web):
    shop = await watch(**KEYED, detail=DETAIL | {"when": "always"})
    for page, expected in (
        (made_by("Ash"), ["new a"]),
        (DOWN, []),
        (Reply(status=404), []),
        (made_by("Ash"), []),
        (made_by("Elm"), ["changed a"]),
    ):
        web["/p/a"] = page
        assert await shop.round(shelf(a=1)) == expected


async def test_an_item_waits_for_its_details_but_not_for_ever(watch, web):
    shop = await watch(detail=DETAIL)
    web["/p/a"] = web["/p/b"] = DOWN
    assert await shop.round(shelf(a=1, b=1, gone=1) + card("bare", 1, "")) == [
        "new gone",
        "new bare",
    ]
    web["/p/a"] = made_by("Ash")
    assert await shop.round() == ["new a"]
    assert await shop.round() == ["new b"]
    assert [fields["maker"] for fields in shop.project.stored()] == ["", "", "Ash", ""]


async def test_keywords_and_conditions_see_the_details(watch, web):
    shop = await watch(detail=DETAIL, keywords=["ash", "elm"], where="maker excludes elm")
    for name in ("ash", "elm", "oak"):
        web[f"/p/{name[::-1]}"] = made_by(name)
    assert await shop.round(shelf(hsa=1, mle=1, kao=1)) == ["new hsa"]


async def test_adding_details_makes_no_item_new(watch, web):
    shop = await watch()
    web["/p/a"] = made_by("Ash")
    await shop.round(shelf(a=1))
    await shop.edit(detail=DETAIL)
    assert await shop.round() == []


async def test_own_headers_stay_with_the_job_s_site(watch, web):
    with type(web)() as other:
        other["*"] = made_by("Ash")
        shop = await watch(detail=DETAIL, next_page=".next", headers={"X-Token": "t"})
        await shop.round(shelf(other.url, a=1).replace("/p/a", f"{other.url}/a"))
    assert [request.headers["X-Token"] for request in other.requests] == [None, None]


async def test_a_cursor_that_is_not_followed_makes_nothing_gone(watch):
    config = {"selector": "$.items", "fields": ["title:title"], "next_page": "$.next"}
    shop = await watch(**KEYED | {"key": "title"}, **config)
    await shop.round('{"items": [{"title": "a"}], "next": null}')
    assert await shop.round('{"items": [{"title": "b"}], "next": "c2Vjb25k"}') == ["new b"]
    assert await shop.round() + await shop.round() == []
    assert await shop.round('{"items": [{"title": "b"}]}') + await shop.round() == ["gone a"]


async def test_a_list_that_ends_with_an_empty_page_may_shrink(watch):
    shop = await watch(next_page=".next")
    pages = {"2": shelf("/3", b=1), "3": shelf("/4", c=1), "4": shelf("/5")}
    await shop.round(shelf("/2", a=1), **pages)
    for _ in range(2):
        await shop.round(**{"2": shelf("/3")})
        assert shop.summary.warning is None


@pytest.mark.parametrize("keys", [{}, KEYED], ids=["plain", "keyed"])
async def test_a_long_outage_of_a_detail_page_loses_no_alert(watch, web, keys):
    shop = await watch(detail=DETAIL, where="maker = ash", **keys)
    web["/p/a"] = DOWN
    for _ in range(5):
        assert await shop.round(shelf(a=1)) == []
    web["/p/a"] = made_by("Ash")
    assert await shop.round() + await shop.round() == ["new a"]


@pytest.mark.parametrize("keys", [{}, KEYED], ids=["plain", "keyed"])
@pytest.mark.parametrize("names", ["a", "abcde"])
async def test_redesigned_detail_pages_are_noticed_and_lose_no_alert(watch, web, keys, names):
    shop = await watch(detail=DETAIL, where="maker = ash", **keys)
    web["*"] = made_by("Ash")
    await shop.round(shelf(old=1))
    web["*"] = "<p>Ash"
    for _ in range(4):
        assert await shop.round(shelf(old=1, **dict.fromkeys(names, 1))) == []
    web["*"] = made_by("Ash")
    assert await shop.round() == [f"new {name}" for name in names]
    assert notices(web) == ["shop is broken", "shop has recovered"]


async def test_one_detail_page_that_lacks_a_field_is_no_redesign(watch, web):
    shop = await watch(detail=DETAIL)
    web["/p/old"], web["/p/a"] = made_by("Ash"), "<p>No maker"
    await shop.round(shelf(old=1))
    assert await shop.round(shelf(old=1, a=1)) == ["new a"]
    assert shop.summary.warning is None
    await shop.round(shelf(old=1, a=1) + " ")
    assert len(web.at("/p/a")) == 1
