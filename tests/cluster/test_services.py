"""The five services as processes: what a user does with one process works with them too."""

import threading

from tests.support.waiting import wait_until
from tests.support.web import listing


def test_services_wait_for_each_other_and_drain(cold_cluster, folder, web):
    release = threading.Event()
    web["/"], web["/slow"] = listing("a"), lambda _: release.wait() and listing("slow")
    folder.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    folder.job("slow", url=f"{web.url}/slow")
    services = {role: cold_cluster.launch(role) for role in cold_cluster.services}
    for service in services.values():
        wait_until(lambda service=service: service.probe("/livez") == 200)
        assert service.probe() == 503

    cold_cluster.broker.start()
    wait_until(lambda: web.alerted_titles() == ["a"] and web.at("/slow"))
    status = folder.spyweb("status", SPYWEB_NATS_URL=cold_cluster.broker.url).stdout
    assert "Backlog: 1 cycle(s)" in status
    assert "slow (running)" in status

    services["fetcher"].process.terminate()
    wait_until(lambda: services["fetcher"].probe() == 503)
    release.set()
    for role in ("fetcher", "api", "scheduler", "hookrunner", "store"):
        services[role].stop()
        assert "p@ss" not in services[role].log
        assert "p%40ss" not in services[role].log
    assert len(folder.stored("slow")) == 1


def test_lua_files_reloads_and_large_bodies_cross_the_broker(cluster, folder, web):
    web["/"] = listing("a").ljust(10 << 20)
    folder.job(url=web.url, debug=True, webhook={"url": f"{web.url}/hook"})
    script = """function after_fetch(result)
            local size = #result.response.body
            fs_overwrite("size.txt", size .. require("lib.tag") .. env_get("TOKEN"))
            assert(not env_get("NATS_URL"))
            return result
        end
        function before_webhook(payload) return { started = global_store_get("started") } end"""
    folder.write("jobs/shop/hooks.lua", script)
    folder.write("lib/tag.lua", 'return " old "')
    folder.write("startup.lua", 'global_store_set("started", "yes")')
    folder.write("server/init.lua", "function post:echo() return self.body end")
    folder.write("ui/index.html", "mine")
    cluster.launch("store", SPYWEB_TOKEN="t")
    gateway = cluster.start("api", "scheduler", "fetcher", "hookrunner")

    wait_until(lambda: web.at("/hook"))
    assert web.at("/hook")[0].json == {"started": "yes"}
    assert gateway.wait_for_health("ok")["last_round"]["new"] == 1
    assert (folder.root / "jobs/shop/shop-response.html").stat().st_size == 10 << 20
    body = bytes(range(256)) * 4096 * 10
    assert gateway.request("/api/v/echo", "POST", body=body).body == body
    assert gateway.request("/").body == b"mine"

    folder.write("lib/tag.lua", 'return " new "')
    wait_until(lambda: (folder.root / "jobs/shop/size.txt").read_text() == "10485760 new t")


def test_copies_share_the_work_and_a_second_scheduler_stands_by(cluster, folder, web):
    together = threading.Barrier(6)
    web["*"] = lambda request: listing(f"{request.path[1:]}-{together.wait(30) * 0}")
    web["/lua"] = listing("a")
    cluster.start("store", "scheduler", "scheduler", "hookrunner", "hookrunner", "api", "api")
    for fetcher in [cluster.launch("fetcher", SPYWEB_FETCH_SLOTS="2") for _ in range(3)]:
        wait_until(lambda fetcher=fetcher: fetcher.probe() == 200)
    folder.job(urls=[f"{web.url}/{n}" for n in range(12)], workers=12)
    for name in ("one", "two"):
        folder.write(f"jobs/{name}/hooks.lua", "")
        folder.job(name, url=f"{web.url}/lua")

    for gateway in cluster.services["api"]:
        wait_until(lambda gateway=gateway: len(gateway.titles()) == 12)
    wait_until(lambda: [each["done"] for each in cluster.members("fetcher")] == [4, 4, 4])
    wait_until(lambda: [each["done"] for each in cluster.members("hookrunner")] == [1, 1])
    assert sorted(each["active"] for each in cluster.members("scheduler")) == [False, True]

    [leader] = [each for each in cluster.services["scheduler"] if "leads" in each.log]
    leader.stop()
    folder.job("late", url=f"{web.url}/lua")
    wait_until(lambda: gateway.titles("late"))
    assert len(web.requests) == 15


def test_mistakes_are_explained(cluster, folder, tmp_path):
    assert "set SPYWEB_NATS_URL" in folder.spyweb("serve", "fetcher", expect=1).stderr
    url = cluster.broker.url
    assert (
        "no answer from the store" in folder.spyweb("status", expect=1, SPYWEB_NATS_URL=url).stderr
    )
    wrong = url.replace("p%40ss", "hunter2")
    errors = folder.spyweb("status", expect=1, SPYWEB_NATS_URL=wrong).stderr
    assert "Authorization Violation" in errors
    assert "hunter2" not in errors

    cluster.start("store")
    second = {"SPYWEB_NATS_URL": url, "SPYWEB_DATA": str(tmp_path / "other")}
    assert (
        "another store already serves" in folder.spyweb("serve", "store", expect=1, **second).stderr
    )
