import tomllib

import pytest
from playwright.sync_api import expect

from tests.builder.made_pages import STORIES, each
from tests.support.waiting import wait_until

# Asked from outside, since the frame refuses Playwright's scripts too.
LOOKS = """({ contentDocument: copy }) => [
  copy.querySelectorAll(".product[spyweb-item]").length,
  getComputedStyle(copy.querySelector("nav")).backgroundColor,
  copy.querySelector("img").naturalWidth > 0,
]"""


def saved_job(folder):
    (path,) = folder.root.glob("jobs/*/config.toml")
    return tomllib.loads(path.read_text())


def open_copy(page, monitor, url):
    page.goto(f"{monitor.url}/_/#/new?url={url}")
    page.get_by_role("button", name="Pick on the page").click()
    return page.frame_locator("iframe")


def test_from_an_empty_project_to_a_delivered_alert_and_a_price_chart(page, folder, web, shop):
    page.goto(folder.start().url)
    page.get_by_role("link", name="New job").first.click()
    # The empty list of jobs has a box with the same label.
    expect(page.get_by_role("heading", name="New job")).to_be_visible()
    page.get_by_label("Address to watch").fill(shop.url)
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="6 items")).to_be_checked()
    expect(page.get_by_role("row", name="Oak floor lamp")).to_contain_text("69")

    page.get_by_label("Destination address").fill(f"{web.url}/hook")
    page.get_by_role("button", name="Send a test alert").click()
    expect(page.get_by_text("The test alert was delivered")).to_be_visible()
    assert web.alerted_titles() == ["Brass desk lamp"]
    assert len(web.at("/lamps")) == 1

    page.get_by_role("button", name="Add a condition").click()
    page.get_by_label("Value").fill("80")
    page.get_by_role("button", name="Save job").click()
    expect(page.get_by_role("heading", name="Lamps", level=1)).to_be_visible()
    wait_until(lambda: web.alerted_titles()[1:] == ["Brass desk lamp", "Oak floor lamp"])

    shop.prices["Glass wall lamp"] = 75
    page.get_by_role("button", name="Run now").click()
    wait_until(lambda: web.alerted_titles()[3:] == ["Glass wall lamp"])
    page.get_by_role("link", name="Chart").click()
    lines = page.get_by_role("img", name="price over time").locator("g.series")
    expect(lines.filter(has=page.locator("circle.point + circle.point"))).to_have_count(1)


def test_items_and_fields_are_picked_by_clicking(page, folder, shop):
    monitor = folder.start()
    copy = open_copy(page, monitor, shop.url)
    copy.get_by_text("Oak floor lamp").click()
    expect(page.get_by_text("6 items chosen")).to_be_visible()
    assert page.locator("iframe").evaluate(LOOKS) == [6, "rgb(32, 48, 44)", True]

    copy.get_by_text("Ships in 4 days").click()
    expect(page.get_by_role("row", name="Brass desk lamp")).to_contain_text("Ships in 2 days")
    page.get_by_role("button", name="Remove the field image").click()
    page.get_by_role("button", name="Save job").click()

    expect(page.get_by_role("heading", name="Lamps", level=1)).to_be_visible()
    assert saved_job(folder)["selector"] == ".product"
    wait_until(lambda: monitor.titles("lamps") == list(shop.prices))
    assert folder.stored("lamps")[-1].keys() == {"title", "link", "price", "text"}


def test_the_keyboard_picks_too(page, folder, shop):
    copy = open_copy(page, folder.start(), shop.url)
    expect(copy.get_by_text("Oak floor lamp")).to_be_visible()
    page.get_by_role("application").focus()
    for key in [*["ArrowDown"] * 6, "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_text("6 items chosen")).to_be_visible()


def test_edited_selectors_show_at_once_and_mistakes_are_explained(page, folder, web, shop):
    page.goto(f"{folder.start().url}/_/#/new?url={web.url}/nowhere")
    expect(page.get_by_role("alert")).to_contain_text("404 Not Found; check the address")
    page.get_by_label("Address to watch").fill(shop.url)
    page.keyboard.press("Enter")
    page.get_by_text("Edit fields and selectors", exact=True).click()
    page.get_by_label("Selector of the items").fill(".product[")
    expect(page.get_by_role("alert")).to_contain_text("is not a valid CSS selector")
    page.get_by_label("Selector of the items").fill(".product:last-child")
    expect(page.get_by_text("Preview: 1 item")).to_be_visible()
    assert len(web.at("/lamps")) == 1


ACTIVE_PAGE = """<!doctype html><base href="GATEWAY/api/"><meta http-equiv="refresh" content="0;url=status">
<link rel="stylesheet" href="SITE/active.css"><link rel="prefetch" href="status">
<script>top.ran = true</script><script src="SITE/ran"></script>
<body onload="top.ran = true" background="status">
<p style="background: url(GATEWAY/api/status)">Plain text</p>
<img src="SITE/missing" srcset="status 1x" onerror="top.ran = true" name="body">
<a href="javascript:top.ran = true" onclick="top.ran = true" target="_top">Scripted link</a>
<a href="status" target="_top" ping="status">Ordinary link</a>
<form action="jobs" method="post"><input autofocus onfocus="top.ran = true"><button formaction="jobs">Send</button></form>
<iframe srcdoc="<script>top.ran = true</script>"></iframe><iframe src="status"></iframe>
<object data="status"></object><embed src="status"><video poster="status" src="status"></video>
<svg onload="top.ran = true"><script>top.ran = true</script><image href="status"/></svg>
<noscript><p title="</noscript><img src=x onerror='top.ran = true'>"></noscript>
<ul><li><a href="javascript:top.ran = true">&lt;img src=x onerror="top.ran = true"&gt; first</a>
<li><a href="/2">The second thing</a><li><a href="/3">The third thing</a>MORE</ul>"""


@pytest.mark.parametrize("address", ["url(GATEWAY/api/status)", r"u\72l(GATEWAY/api/status)"])
def test_the_copy_runs_nothing_of_the_sites_and_calls_nobody(browser, folder, web, address):
    monitor, page, answered = folder.start(), browser.new_page(), []
    active = f"{ACTIVE_PAGE}<style>ul {{ background: {address} }}</style>"
    # With a list this long, the page is not opened in the fetcher's browser, where scripts do run.
    active = active.replace("MORE", each('<li><a href="/more/{n}">{text} {n}</a>', STORIES * 3))
    web["/"] = active.replace("GATEWAY", monitor.url).replace("SITE", web.url)
    page.on("response", lambda response: answered.append((response.frame, response.url)))

    copy = open_copy(page, monitor, web.url)
    for text in ("Plain text", "Scripted link", "Ordinary link", "Send", "The second thing"):
        with page.expect_response("**/api/builder/pick-*"):
            copy.get_by_text(text).click()

    assert page.evaluate("window.ran") is None
    assert page.locator("iframe").get_attribute("sandbox") == "allow-same-origin"
    assert [frame.url for frame in page.frames[1:]] == ["about:srcdoc"]
    assert [url for frame, url in answered if frame is not page.main_frame] == []
    active_parts = "script, form, iframe, object, embed, svg, input, [href], [onclick], [onerror]"
    assert copy.locator(active_parts).count() == 0
    assert web.at("/ran") == []
