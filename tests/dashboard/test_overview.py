from playwright.sync_api import expect

from tests.dashboard.shop import product
from tests.support.project import DEFAULT_JOB, toml
from tests.support.waiting import wait_until
from tests.support.web import Reply, listing


def test_trouble_comes_first_with_its_cause(folder, web, page):
    web["/"], web["/down"] = listing("a"), Reply(status=404)
    folder.job("fine", url=web.url)
    folder.job("lost", url=f"{web.url}/down")
    folder.job("typo", url=web.url, interval="often")
    page.goto(folder.start().url)

    expect(page.get_by_text("2 jobs need attention.")).to_be_visible()
    expect(page.locator("tbody tr").last).to_contain_text("Healthy")
    expect(page.get_by_role("row", name="lost")).to_contain_text("404")
    expect(page.get_by_role("row", name="typo")).to_contain_text("interval: must be a whole number")
    expect(page.get_by_role("link", name="Last 1 cycle: 0 failed, 1 record stored")).to_be_visible()
    expect(page.get_by_text("Nobody would be told if 2 of these jobs broke")).to_be_visible()

    page.get_by_role("button", name="Need attention 2").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(2)


def test_a_cron_job_shows_its_own_schedule(folder, web, page):
    folder.job(url=web.url, cron="0 9 * * 1")
    page.goto(folder.start().url + "/#/jobs/shop")
    expect(page.get_by_text("0 9 * * 1")).to_be_visible()


def test_running_pausing_and_resuming(shop, web, page):
    shop.watch(product("Lamp", 20))
    page.goto(shop.monitor.url)
    page.get_by_role("button", name="Run now: shop").click()
    wait_until(lambda: len(web.at("/")) == 2)

    page.get_by_role("button", name="Pause: shop").press("Enter")
    expect(page.get_by_role("button", name="Resume: shop")).to_be_focused()
    assert shop.monitor.job()["health"] == "disabled"
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="Healthy")).to_be_visible()


def test_five_thousand_jobs_are_paged_and_searched(folder, web, page):
    job = {"url": web.url, "enabled": False, **DEFAULT_JOB}
    tables = (toml({"name": f"Job {number:04}", **job}) for number in range(5000))
    folder.write("jobs.toml", "".join(f"[[jobs]]\n{table}" for table in tables))
    page.goto(folder.start().url)

    expect(page.locator("tbody tr")).to_have_count(50)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("51\N{EN DASH}100 of 5,000")).to_be_visible()
    page.get_by_label("Search jobs").fill("job 4321")
    expect(page.locator("tbody a[href$=job_4321]")).to_be_visible()
    expect(page.get_by_label("Search jobs")).to_be_focused()

    page.get_by_label("Search jobs").fill("nothing like it")
    page.get_by_role("button", name="Show all jobs").click()
    expect(page.locator("tbody tr")).to_have_count(50)
