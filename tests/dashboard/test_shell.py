import pytest
from playwright.sync_api import expect

from tests.cluster.conftest import cluster, cold_cluster  # noqa: F401
from tests.dashboard.shop import JOB, product

TABS = {
    "": "Details: Lamp",
    "/chart": "price over time",
    "/cycles": "What became of the items",
    "/deliveries": "1 item for",
    "/settings": "Job file",
}


def test_signing_in_and_out(folder, page):
    page.goto(folder.start(SPYWEB_API_KEY="clé").url + "/#/cluster")
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
    page.keyboard.type("clé\n")
    expect(page.get_by_text("All five run in this one process.")).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_a_sign_in_link_leaves_no_key_in_the_address(folder, page):
    page.goto(folder.start(SPYWEB_API_KEY="k").url + "/_/#key=k")
    expect(page.get_by_role("heading", name="Watch your first page")).to_be_visible()
    assert "key=" not in page.url


def test_an_empty_project_leads_to_the_builder(folder, web, page):
    web["/"] = product("Lamp", 20)
    page.goto(folder.start().url)
    page.get_by_label("Address to watch").fill(web.url)
    page.get_by_role("button", name="Get started").click()
    expect(page).to_have_title("New job · SpyWeb")
    expect(page.locator("main input").first).to_have_value(web.url)


def test_unknown_addresses_say_so(folder, page):
    url = folder.start().url
    for route, heading in [("/nowhere", "No such page"), ("/jobs/ghost", "No such job")]:
        page.goto(f"{url}/#{route}")
        expect(page.get_by_role("heading", name=heading)).to_be_visible()


def test_old_data_is_marked_until_the_gateway_is_back(folder, shop, page):
    page.goto(shop.watch(product("Lamp", 20)))
    expect(page.get_by_role("cell", name="Lamp", exact=True)).to_be_visible()
    shop.monitor.kill()
    expect(page.get_by_text("SpyWeb is not answering")).to_be_visible()
    expect(page.get_by_role("cell", name="Lamp", exact=True)).to_be_visible()

    folder.spawn(["start", "--port", str(shop.monitor.port)], shop.monitor.port)
    expect(page.get_by_text("SpyWeb is not answering")).to_be_hidden()


def test_the_theme_follows_the_system_until_one_is_chosen(folder, page):
    light, dark = "rgb(246, 247, 249)", "rgb(14, 17, 22)"
    page.emulate_media(color_scheme="dark")
    page.goto(folder.start().url)
    expect(page.locator("html")).to_have_css("background-color", dark)
    page.get_by_role("button", name="Use the light theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", light)


def test_no_page_is_wider_than_a_small_phone(shop, page):
    job = shop.watch(
        product("Lamp", 20, about="x" * 300, link="/" + "y" * 300), name="n" * 80, id="shop"
    )
    page.set_viewport_size({"width": 340, "height": 700})
    pages = {f"{job}{tab}": text for tab, text in TABS.items()}
    pages |= {
        f"{shop.monitor.url}/#/": "All jobs",
        f"{shop.monitor.url}/#/cluster": "Live services",
    }
    for address, text in pages.items():
        page.goto(address)
        expect(page.get_by_text(text).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address


def test_the_keyboard_reaches_a_record_and_keeps_its_place(shop, page):
    shop.watch(product("Lamp", 20))
    page.goto(shop.monitor.url)

    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reached {control}")

    tab_to(page.get_by_role("link", name="shop", exact=True))
    details = page.get_by_role("button", name="Details: Lamp")
    tab_to(details)
    expect(page.get_by_role("dialog", name="Lamp")).to_be_visible()
    page.keyboard.press("Escape")

    shop.restock(product("Lamp", 20), product("Desk", 90))
    expect(page.get_by_role("cell", name="Desk", exact=True)).to_be_visible()
    expect(details).to_be_focused()
    page.keyboard.press("/")
    expect(page.get_by_label("Search records")).to_be_focused()

    tab_to(page.get_by_role("link", name="Chart"))
    expect(page.get_by_role("img", name="price over time")).to_be_visible()
    expect(page.get_by_role("link", name="Chart")).to_be_focused()


def test_it_all_works_in_a_cluster(cluster, web, page):  # noqa: F811
    web["/"] = product("Lamp", 20)
    cluster.project.job(url=web.url, webhook={"url": f"{web.url}/hook"}, **JOB)
    url = cluster.start().url
    for tab, text in TABS.items():
        page.goto(f"{url}/#/jobs/shop{tab}")
        expect(page.get_by_text(text).first).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    page.get_by_role("link", name="Services").click()
    expect(page.get_by_role("cell", name="Live", exact=True)).to_have_count(5)
    cluster.services["fetcher"][0].stop()
    expect(page.get_by_text("No fetcher is running")).to_be_visible()
