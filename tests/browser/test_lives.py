"""Logins outlive browsers, and browsers outlive nothing."""

import subprocess
import sys

import pytest

from tests.browser.pages import chromiums, scripted
from tests.support.programs import is_alive
from tests.support.waiting import wait_until
from tests.support.web import Reply, listing

pytestmark = pytest.mark.timeout(400)

VISIT = """
function override_fetch(request)
    browser = browser or cdp.launch({ keep_alive = true })
    page = page or browser:attach()
    assert(page:open(request.url))
    assert(page:wait_for_selector(".item"))
    return { body = page:content() }
end
function on_finished() http_get(env_get("WEB") .. "/finished") end
"""
# Signs in unless it is signed in, and reports what it found.
ACCOUNT = scripted("""
const opening = indexedDB.open('login');
let known = true;
opening.onupgradeneeded = () => { known = false };
opening.onsuccess = async () => {
    await fetch(`/found?${localStorage.token}-${known}`);
    localStorage.token = 'kept';
    setTimeout(() => add('a'), known ? 0 : 2500);
};""")
SIGNED_OUT, SIGNED_IN = ("/found?undefined-false", None), ("/found?kept-true", "session=1")


@pytest.fixture
def account(folder, web):
    """What each visit to the site found."""
    web["/"], web["/found"] = ACCOUNT, Reply(headers={"Set-Cookie": "session=1; HttpOnly"})
    folder.job(url=web.url, interval=1)
    folder.write("jobs/shop/hooks.lua", VISIT)
    return lambda: [(each.target, each.headers["Cookie"]) for each in web.at("/found")]


def all_end(processes):
    assert processes
    wait_until(lambda: not any(map(is_alive, processes)))


def test_a_login_survives_a_restart_until_it_is_cleared_and_is_one_jobs_alone(folder, web, account):
    def run(job_id="shop"):
        folder.spyweb("run", job_id, SPYWEB_WEB=web.url)
        return account()[-1]

    folder.job("other", url=web.url)
    folder.write("jobs/other/hooks.lua", VISIT)
    assert folder.spyweb("profile", "check", "shop").stdout == "shop missing free\n"
    assert [run(), run(), run("other")] == [SIGNED_OUT, SIGNED_IN, SIGNED_OUT]

    assert folder.spyweb("profile", "clear", "shop").stdout == "shop cleared\n"
    folder.spyweb("profile", "delete", "other")
    assert folder.spyweb("profile", "list").stdout == "other missing free\nshop exists free\n"
    assert run() == SIGNED_OUT
    folder.spyweb("profile", "check", "typo", expect=1)


def test_a_login_survives_the_loss_of_its_fetcher_and_hookrunner(cluster, folder, web, account):
    def signed_in_again():
        before = len(account())
        wait_until(lambda: len(account()) > before, patience=90)

    cluster.launch("store", SPYWEB_WEB=web.url)
    cluster.start("scheduler", "fetcher", "hookrunner")
    wait_until(lambda: len(web.at("/finished")) > 1, patience=90)
    wait_until(lambda: cluster.members("fetcher")[0]["browsers"] == 1)
    assert "in use" in folder.spyweb("profile", "clear", "all", expect=1).stdout

    for role in ("fetcher", "hookrunner"):
        processes = chromiums(cluster.services["fetcher"][-1].process.pid)
        cluster.services[role][-1].kill()
        all_end(processes)
        cluster.start(role)
        signed_in_again()

    assert account()[0] == SIGNED_OUT and set(account()[1:]) == {SIGNED_IN}


def test_a_script_that_keeps_a_killed_browser_gets_a_new_one(folder, web, account):
    monitor = folder.start(SPYWEB_WEB=web.url)
    wait_until(lambda: web.at("/finished"), patience=90)
    processes = chromiums(monitor.process.pid)

    processes[0].kill()
    all_end(processes)
    before = len(account())

    assert wait_until(lambda: account()[before:])[0] == SIGNED_IN


def test_what_a_hook_forgets_is_closed_and_telemetry_counts_the_rest(start, folder, web):
    web["/"] = listing("a")
    folder.job(urls=[f"{web.url}/?{number}" for number in range(3)])
    folder.write(
        "jobs/shop/hooks.lua",
        """local function pages(browser)
            local count = 0
            for _, target in browser:call("Target.getTargets").targetInfos do
                count += if target.url:find("http") then 1 else 0
            end
            return count
        end
        function before_fetch(request, ctx)
            ctx.browser = cdp.launch()
            ctx.browser:attach({ url = request.url })
            ctx.browser:new_context():attach(request.url)
            return request
        end
        function on_finally(ctx)
            while pages(ctx.browser) > 0 do sleep(20) end
            http_get(`{env_get("WEB")}/done?{ctx.telemetry.map.fetch.browsers}`)
        end""",
    )

    start(SPYWEB_WEB=web.url)

    wait_until(lambda: len(web.at("/done")) == 3, patience=120)
    assert {each.target for each in web.at("/done")} == {"/done?1"}
    wait_until(lambda: not chromiums(start.fetcher().process.pid))


def test_no_chromium_is_left_after_500_cycles_a_reload_and_a_shutdown(folder, web):
    web["*"] = lambda request: scripted(f"add('{request.path[1:]}')")
    folder.job(urls=[f"{web.url}/{number}" for number in range(500)], render=True, workers=8)
    folder.job("scripted", url=f"{web.url}/old")
    hooks = "browser = cdp.launch()\n" + VISIT
    folder.write("jobs/scripted/hooks.lua", hooks)
    monitor, seen = folder.start(SPYWEB_WEB=web.url), set()

    def noting(condition):
        return lambda: seen.update(chromiums(monitor.process.pid)) or condition()

    wait_until(lambda: len({each.path for each in list(web.requests)}) > 500, patience=300)
    wait_until(noting(lambda: len(monitor.titles()) == 500 and monitor.titles("scripted")))
    folder.job("scripted", url=f"{web.url}/new")
    wait_until(noting(lambda: "new" in monitor.titles("scripted")))
    monitor.stop()

    all_end(seen)


def test_no_chromium_is_left_after_kill_9(folder, web):
    web["*"] = scripted("fetch('/looping'); setTimeout(() => { for (;;); }, 50)")
    folder.job(url=web.url, render=True)
    folder.job("scripted", url=web.url)
    folder.write("jobs/scripted/hooks.lua", VISIT)
    monitor = folder.start(SPYWEB_WEB=web.url)
    wait_until(lambda: len(web.at("/looping")) == 2, patience=90)
    processes = chromiums(monitor.process.pid)

    monitor.kill()

    all_end(processes)


def test_rendered_cycles_queue_apart_in_a_cluster(cluster, folder, web):
    web["/plain"], web["/app"], web["/stall"] = listing("a"), scripted("add('b')"), web.stall
    folder.job(url=f"{web.url}/app", render=True)
    cluster.launch("fetcher", SPYWEB_FETCH_SLOTS="1", SPYWEB_BROWSER_PAGES="1")
    gateway = cluster.start("store", "scheduler", "api")
    wait_until(lambda: gateway.titles() == ["b"], patience=90)

    stalled = [f"{web.url}/stall?{number}" for number in range(5)]
    folder.job("slow", urls=stalled, workers=5, render={"timeout": 600})
    wait_until(lambda: web.at("/stall"))
    folder.job("plain", url=f"{web.url}/plain")

    wait_until(lambda: gateway.titles("plain") == ["a"])


def test_without_a_browser_only_the_jobs_that_need_one_fail(folder, web, tmp_path):
    web["/"] = listing("a")
    folder.job(url=web.url)
    folder.job("rendered", url=web.url, render=True)
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "BROWSER": ""}

    done = folder.spyweb("run", expect=1, **nowhere)

    assert "-m playwright install chromium" in done.stderr + done.stdout
    assert len(folder.stored()) == 1


def test_playwright_is_not_imported_until_it_is_needed():
    check = "import sys, spyweb.wiring; sys.exit('playwright' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
