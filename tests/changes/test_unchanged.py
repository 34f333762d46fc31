"""A page that has not changed costs less, and gives the same results."""

import pytest

from tests.changes.shop import KEYED, config_for, shelf
from tests.support.web import Reply, redirect

LONG_AGO = "Fri, 01 Jan 2021 00:00:00 GMT"


def with_etag(page, **more):
    def answer(request):
        tag = f'"{hash(page)}"'
        if request.headers["If-None-Match"] == tag:
            return Reply(status=304, headers={})
        return Reply(page, headers={"ETag": tag, **more})

    return answer


def stages(cycle):
    return [stage.name for stage in cycle.stages]


@pytest.mark.parametrize("serve", [str, with_etag], ids=["bytes", "validators"])
async def test_its_items_are_present_and_its_next_page_is_followed(watch, link, serve):
    shop = await watch(link, **KEYED, next_page=".next")
    await shop.round(serve(shelf("/2", a=1)), **{"2": serve(shelf(a=1, b=1, c=1))})
    assert await shop.round(**{"2": serve(shelf(b=1))}) == []
    assert await shop.round() == ["gone c"]
    _, second, first, *_ = await shop.cycles()
    for cycle in (first, second):
        assert (cycle.unchanged, cycle.matched, stages(cycle)) == (True, 1, ["fetch"])
        assert cycle.status == (200 if serve is str else 304)


def test_it_is_known_after_a_restart_but_not_after_an_edit(folder, web):
    web["/"] = with_etag(shelf(lamp=1, rug=1))
    folder.job(**config_for(web, keywords=["lamp"]))
    assert folder.new_titles() + folder.new_titles() == ["lamp"]
    folder.job(**config_for(web))
    assert folder.new_titles() == ["rug"]
    assert [bool(request.headers["If-None-Match"]) for request in web.at("/")] == [0, 1, 0]


async def test_hooks_still_run_and_never_see_a_304(watch, web):
    hooks = """
        function after_fetch(result) log("status " .. result.response.status) return result end
        function filter_item(item)
            item.fields.title = item.fields.title .. global_store_incr("round", 0, 1)
            return item
        end"""
    shop = await watch(hooks=hooks)
    assert await shop.round(with_etag(shelf(a=1))) == ["new a1"]
    assert await shop.round() + await shop.round() == ["new a2", "new a3"]
    latest = (await shop.cycles())[0]
    assert (latest.unchanged, latest.logs) == (True, ["status 200"])


async def test_a_page_whose_commit_failed_is_not_remembered(watch, folder):
    shop = await watch()
    folder.sql("CREATE TRIGGER no BEFORE INSERT ON records BEGIN SELECT raise(ABORT, 'no'); END")
    assert await shop.round(with_etag(shelf(a=1))) == []
    folder.sql("DROP TRIGGER no")
    assert await shop.round() == ["new a"]


@pytest.mark.parametrize("keys", [{}, KEYED], ids=["plain", "keyed"])
async def test_deleting_a_hash_makes_its_item_new_again(watch, folder, keys):
    shop = await watch(**keys)
    await shop.round(with_etag(shelf(a=1)))
    folder.sql("DELETE FROM seen")
    assert await shop.round() == ["new a"]


async def test_a_warning_stays_while_the_page_does(watch):
    shop = await watch()
    for _ in range(2):
        await shop.round("<p>Nothing")
        assert "matches nothing" in shop.summary.warning


async def test_a_date_that_is_too_fresh_to_tell_two_edits_apart_is_not_sent(watch, web):
    shop = await watch()
    headers = {"Last-Modified": "Fri, 01 Jan 2100 00:00:00 GMT", "ETag": '"1"'}
    for page in (
        Reply(shelf(a=1), headers=headers),
        Reply(shelf(b=1), headers={"Last-Modified": LONG_AGO}),
    ):
        await shop.round(page)
    await shop.round()
    assert [request.headers["If-Modified-Since"] for request in web.at("/")] == [
        None,
        None,
        LONG_AGO,
    ]


async def test_a_304_from_another_address_is_not_believed(watch, web):
    def dated(page):
        return lambda request: (
            Reply(status=304)
            if request.headers["If-Modified-Since"]
            else Reply(page, headers={"Last-Modified": LONG_AGO})
        )

    shop = await watch()
    await shop.round(redirect("/a"), a=dated(shelf(a=1)), b=dated(shelf(b=1)))
    assert await shop.round(redirect("/b")) == ["new b"]


async def test_a_server_s_word_is_checked_now_and_then(watch, folder):
    shop = await watch()
    await shop.round(Reply(shelf(a=1), headers={"ETag": '"1"'}))
    liar = lambda request: Reply(status=304) if request.headers["If-None-Match"] else shelf(b=1)  # noqa: E731
    assert await shop.round(liar) == []
    folder.sql("UPDATE _spyweb_pages SET memory = json_set(memory, '$[3]', 0)")
    assert await shop.round() == ["new b"]
