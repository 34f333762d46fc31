import pytest
from playwright.sync_api import expect

from tests.dashboard.shop import product
from tests.support.waiting import wait_until
from tests.support.web import Reply

FAULTY_HOOK = """function after_extract(items)
    log("saw <b>" .. #items .. "</b>")
    return items.missing.field
end
"""


def test_the_funnel_accounts_for_every_item(shop, page):
    known = [product("Red lamp", 20), product("Desk", 90)]
    job = shop.watch(*known, keywords=["lamp"], where="price < 50")
    shop.restock(*known, product("Gold lamp", 900), product("Tin lamp", 5))
    page.goto(f"{job}/cycles")

    expect(page.locator("summary").first).to_contain_text("the alert was delivered")
    funnel = page.get_by_role("region", name="Funnel").locator("dd")
    lost = "\N{MINUS SIGN}1"
    expect(funnel).to_have_text(["HTTP 200", "4", lost, "0", lost, "2", lost, "1", "1"])
    expect(page.get_by_role("region", name="Timings")).to_contain_text("fetch")

    shop.restock(*known, product("Gold lamp", 800), product("Tin lamp", 5))
    expect(page.locator("summary").first).to_contain_text("ruled out an alert")
    expect(page.locator("details").nth(1)).to_have_attribute("open", "")


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"first_run": "silent"}, "2 records stored as a baseline"),
        ({"keywords": ["sofa"]}, "2 items on the page: 2 had none of the keywords."),
        ({"key": None, "alert_on": None, "where": "price < 5"}, "2 did not meet the conditions"),
        ({"webhook": None}, "2 items to report, but no channel or webhook took the alert."),
    ],
)
def test_silence_is_explained(shop, page, config, reason):
    page.goto(shop.watch(product("Lamp", 20), product("Desk", 90), **config) + "/cycles")
    expect(page.locator("summary")).to_contain_text(reason)


def test_a_lua_error_names_its_line_beside_the_logs(folder, shop, page):
    folder.write("jobs/shop/hooks.lua", FAULTY_HOOK)
    page.goto(shop.watch(product("Lamp", 20)))
    page.get_by_role("link", name="See what happened").click()
    expect(page.locator("details code")).to_contain_text("hooks.lua:3")
    expect(page.locator("details pre")).to_contain_text("saw <b>1</b>")
    expect(page.get_by_text("after_extract (failed)")).to_be_visible()


def test_a_rejected_alert_is_sent_again(shop, web, page):
    web["/hook"] = Reply(status=410)
    page.goto(shop.watch(product("Lamp", 20)))
    page.get_by_role("link", name="See the deliveries").click()
    page.locator("summary", has_text="Rejected").click()
    expect(page.get_by_role("cell", name="the receiver answered 410")).to_be_visible()
    page.get_by_role("button", name="Show the message").click()
    expect(page.get_by_role("dialog")).to_contain_text('"title": "Lamp"')
    page.keyboard.press("Escape")

    web["/hook"] = ""
    page.get_by_role("button", name="Send again").click()
    expect(page.locator("summary").first).to_contain_text("Delivered")
    expect(page.get_by_text("Healthy")).to_be_visible()
    assert web.alerted_titles() == ["Lamp", "Lamp"]


def test_an_alert_is_discarded_only_after_asking(shop, web, page):
    web["/hook"] = Reply(status=410)
    page.goto(shop.watch(product("Lamp", 20)) + "/deliveries")
    page.locator("summary", has_text="Rejected").click()
    page.get_by_role("button", name="Discard").click()
    assert shop.monitor.job()["alerts"]["rejected"] == 1
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    wait_until(lambda: shop.monitor.job()["alerts"]["rejected"] == 0)
