"""No job breaks in silence, and no redesign passes for news."""

import pytest

from tests.changes.shop import DOWN, FIELDS, KEYED, config_for, notices, shelf
from tests.support.web import Reply

BROKEN, RECOVERED = "shop is broken", "shop has recovered"
STOCK = {name: 5 + number for number, name in enumerate("abcdef")}
KINDS = pytest.mark.parametrize(
    "keys",
    [{}, {"hash_fields": ["link"]}, {"retention": {"count": 1}}, KEYED],
    ids=["plain", "hashed", "pruned", "keyed"],
)
REDESIGNS = {
    "selector": lambda page: page.replace('"item"', '"tile"'),
    "price": lambda page: page.replace("b>", "i>"),
    "link": lambda page: page.replace("href", "data-to"),
    "all fields": lambda page: page.replace("href", "to").replace("b>", "i>").replace("h2", "h3"),
}


@KINDS
@pytest.mark.parametrize("redesign", REDESIGNS)
async def test_a_redesign_gives_two_notices_and_no_event(watch, web, keys, redesign):
    shop = await watch(**keys)
    await shop.round(shelf(**STOCK))
    for _ in range(4):
        assert await shop.round(REDESIGNS[redesign](shelf(**STOCK))) == []
    assert notices(web) == [BROKEN]
    for _ in range(3):
        assert await shop.round(shelf(**STOCK)) == []
    assert notices(web) == [BROKEN, RECOVERED]


@KINDS
@pytest.mark.parametrize("redesign", ["price", "link"])
@pytest.mark.parametrize(
    "hooks", [None, "function filter_item(item) return item end"], ids=["", "hooked"]
)
async def test_an_item_that_comes_during_a_redesign_alerts_once(watch, keys, redesign, hooks):
    shop = await watch(hooks=hooks, **keys)
    await shop.round(shelf(**STOCK))
    page = shelf(**STOCK, vase=1)
    assert await shop.round(REDESIGNS[redesign](page)) == ["new vase"]
    assert await shop.round() == []
    assert await shop.round(page + shelf(mat=2)) == ["new mat"]
    assert await shop.round(page + shelf(mat=2) + " ") == []


@KINDS
async def test_mending_the_selector_is_a_recovery(watch, web, keys):
    shop = await watch(**keys)
    await shop.round(shelf(**STOCK))
    for _ in range(2):
        await shop.round(shelf(price_tag="i", **STOCK, vase=1))
    await shop.edit(fields=[FIELDS[0], FIELDS[1] | {"selector": "i"}, FIELDS[2]])
    assert await shop.round() + await shop.round() == []
    assert notices(web) == [BROKEN, RECOVERED]


@KINDS
async def test_many_pages_of_one_item_show_a_redesign_together(watch, web, keys):
    shop = await watch(**keys, urls=[f"{web.url}/{name}" for name in STOCK], workers=2)
    pages = {name: shelf(**{name: price}) for name, price in STOCK.items()}
    await shop.round(**pages)
    for _ in range(3):
        assert await shop.round(**{n: REDESIGNS["price"](page) for n, page in pages.items()}) == []
        assert shop.summary.processed == len(pages)
    assert await shop.round(**pages) == []
    assert notices(web) == [BROKEN, RECOVERED]


async def test_one_value_that_goes_blank_is_a_change(watch, web):
    shop = await watch(**KEYED, urls=[f"{web.url}/{name}" for name in STOCK])
    await shop.round(**{name: shelf(**{name: price}) for name, price in STOCK.items()})
    assert await shop.round(a=shelf(a="")) == ["changed a 5>"]
    assert await shop.round() + await shop.round() == []
    assert notices(web) == []


async def test_a_field_that_was_often_blank_may_be_blank_everywhere(watch, web):
    shop = await watch(**KEYED)
    await shop.round(shelf(**STOCK | {"a": "", "b": ""}))
    assert len(await shop.round(shelf(**dict.fromkeys(STOCK, "")))) == 4


@pytest.mark.parametrize("hooks", [None, "function on_error() end"], ids=["plain", "hooked"])
async def test_a_job_that_keeps_failing(watch, web, link, hooks):
    shop = await watch(link, hooks)
    for page in (DOWN, DOWN, shelf(a=1), DOWN, DOWN):
        await shop.round(page)
    assert notices(web) == []
    for page in (DOWN, DOWN, shelf(a=1), shelf(a=1)):
        await shop.round(page)
    assert notices(web) == [BROKEN, RECOVERED]
    assert "http status: 500" in web.at("/notices")[1].json["message"]
    assert all("items" in post.json for post in web.at("/hook"))


async def test_a_hook_that_keeps_failing(watch, web):
    shop = await watch(hooks='function override_extract() error("no") end')
    for _ in range(4):
        await shop.round(shelf(a=1))
    assert notices(web) == [BROKEN]


@pytest.mark.parametrize("fault", ["key", "syntax", "lua"])
def test_a_broken_job_is_noticed_once_across_restarts(folder, web, fault):
    config = config_for(web)
    folder.write("jobs.toml", f'alerts = ["{config.pop("alerts")[0]}"]')
    web["/"] = shelf()
    folder.job(**config | ({"interval": "often"} if fault == "key" else {}))
    if fault != "key":
        folder.write(f"jobs/shop/{'hooks.lua' if fault == 'lua' else 'config.toml'}", "name =")
    for _ in range(4 if fault == "lua" else 2):
        folder.spyweb("run", expect=1)
    folder.job(**config)
    folder.write("jobs/shop/hooks.lua", "")
    for _ in range(2):
        folder.spyweb("run")
    assert [title.split()[-1] for title in notices(web)] == ["broken", "recovered"]


async def test_stuck_deliveries(watch, web):
    shop = await watch()
    web["/hook"] = Reply(status=503)
    for _ in range(8):
        await shop.round(shelf(a=1))
    assert notices(web) == ["shop is broken: its alerts are stuck"]
    web["/hook"] = ""
    await shop.round()
    await shop.round()
    assert notices(web)[1:] == [RECOVERED]


@pytest.mark.parametrize("keys", [{"hash_fields": ["link"]}, KEYED], ids=["hashed", "keyed"])
async def test_a_small_page_that_loses_its_keys_is_redesigned(watch, web, keys):
    shop, page = await watch(**keys), shelf(a=1, b=2)
    await shop.round(page)
    for _ in range(3):
        assert await shop.round(REDESIGNS["link"](page)) == []
    assert await shop.round(page) == []
    assert notices(web) == [BROKEN, RECOVERED]


@KINDS
async def test_a_redesign_lasts_through_an_outage_and_a_list_that_shrinks(watch, web, keys):
    shop, few = await watch(**keys), REDESIGNS["price"](shelf(a=5, b=6))
    await shop.round(shelf(**STOCK))
    for page in (REDESIGNS["price"](shelf(**STOCK)), DOWN, few, few, few, shelf(**STOCK)):
        assert await shop.round(page) == []
    assert notices(web) == [BROKEN, RECOVERED]


async def test_fields_that_only_a_hook_fills_are_no_redesign(watch, web):
    hooks = """function after_extract(items)
        for at, item in items do item.fields.title = "number " .. at end
        return items
    end"""
    shop = await watch(hooks=hooks, fields=["title:.none"])
    assert await shop.round(shelf(a=1)) == ["new number 1"]
    assert await shop.round(shelf(a=1, b=1)) == ["new number 2"]


async def test_a_product_page_that_loses_its_data(watch, web):
    data = '{"@type": "Product", "name": "Lamp", "offers": {"price": 5}}'
    page = f'<script type="application/ld+json">{data}</script>'
    title = {"name": "title", "selector": "name"}
    shop = await watch(**KEYED, source="product", selector=None, fields=[title, "price"])
    assert await shop.round(page) == ["new Lamp"]
    for each in ("<h1>Lamp", "<h1>Lamp", "<h1>Lamp", page):
        assert await shop.round(each) == []
    assert notices(web) == [BROKEN, RECOVERED]


async def test_a_message_that_a_channel_refuses_holds_up_no_other(watch, web):
    def refuse_b(request):
        return Reply(status=400 if "title: b" in request.json["message"] else 200)

    shop = await watch()
    web["/notices"] = refuse_b
    await shop.round(shelf(a=1, b=1))
    for _ in range(5):
        await shop.round(shelf(c=1))
    bodies = [request.json["message"] for request in web.at("/notices")]
    taken = [body.splitlines()[0] for body in bodies if "title: b" not in body]
    assert taken[:2] == ["title: a", "title: c"]
    assert notices(web) == ["shop had an alert rejected"]


@pytest.mark.parametrize("fields", [FIELDS, ["title:h2", "price:b", FIELDS[2]]], ids=["", "text"])
@pytest.mark.parametrize("keys", [{"hash_fields": ["link"]}, KEYED], ids=["hashed", "keyed"])
async def test_a_price_that_changes_while_the_key_is_blank_makes_nothing_new(watch, keys, fields):
    shop = await watch(**keys, fields=fields)
    await shop.round(shelf(**STOCK))
    page = shelf(**STOCK | {"a": "$3.50"})
    assert await shop.round(REDESIGNS["link"](page)) == []
    changed = ["changed a"] if keys == KEYED else []
    assert [event[:9] for event in await shop.round(page)] == changed


async def test_a_page_that_is_long_dead_does_not_hide_that_all_others_break(watch, web):
    shop = await watch(urls=[f"{web.url}/dead", f"{web.url}/"])
    for _ in range(4):
        await shop.round(shelf(a=1), dead=Reply(status=404))
    assert notices(web) == [BROKEN]
    for _ in range(5):
        await shop.round("<p>A new look")
    assert notices(web) == [BROKEN, BROKEN]
    assert "matches nothing" in web.at("/notices")[-1].json["message"]


async def test_alerts_for_a_webhook_that_was_removed_say_so_and_hide_no_later_trouble(watch, web):
    async def problems():
        return "".join((await shop.monitor.store.status()).jobs[0].problems)

    shop = await watch()
    webhook, web["/hook"] = shop.config["webhook"], Reply(status=503)
    for _ in range(7):
        await shop.round(shelf(a=1))
    await shop.edit(webhook=None)
    await shop.round()
    assert "1 pending): the job no longer has this webhook" in await problems()
    await shop.edit(webhook=webhook)
    assert await problems() == ""
    await shop.round()
    await shop.round()
    assert notices(web) == ["shop is broken: its alerts are stuck"] * 2


@pytest.mark.parametrize("keys", [{}, {"key": ["link"]}], ids=["plain", "keyed"])
async def test_the_one_price_that_a_condition_watches_is_missed(watch, web, keys):
    shop = await watch(**keys, where="price < 900")
    await shop.round(shelf(lamp=1000))
    for _ in range(3):
        assert await shop.round(shelf(lamp=1000, price_tag="i")) == []
    assert notices(web) == [BROKEN]
    assert len(await shop.round(shelf(lamp=800))) == 1
    assert notices(web) == [BROKEN, RECOVERED]
