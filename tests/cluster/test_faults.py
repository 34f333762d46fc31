"""Kills and pauses in the middle of a round."""

import signal
import threading
import time
from collections import Counter

import pytest

from tests.support.waiting import wait_until
from tests.support.web import listing

PAGES = 1000
PATIENCE = 120
POSTING_HOOKS = """
function on_start() round = random.hex(8) end
function before_fetch(request)
    http_post("POSTED", round .. request.url)
    return request
end
function before_webhook(payload) payload.hooked = true return payload end
"""


class Turnstile:
    """Serves pages, but holds those from a number on, so that each fault falls inside a round."""

    def __init__(self):
        self.arrived = 0
        self._limit = 0
        self._moved = threading.Condition()

    def __call__(self, request):
        number = int(request.path.rpartition("/")[2])
        with self._moved:
            self.arrived = max(self.arrived, number)
            self._moved.wait_for(lambda: number < self._limit, 25)
        return listing(f"{number}-a", f"{number}-b")

    def open_to(self, limit):
        with self._moved:
            self._limit = limit
            self._moved.notify_all()


@pytest.mark.timeout(400)
@pytest.mark.parametrize("hooks", [None, POSTING_HOOKS], ids=["plain", "scripted"])
def test_every_part_can_be_killed_in_turn(hooks, cluster, folder, web):
    web["*"], web["/posted"] = (turnstile := Turnstile()), ""
    urls = [f"{web.url}/page/{number}" for number in range(PAGES)]
    folder.job(urls=urls, workers=8, interval=1, webhook={"url": f"{web.url}/hook"})
    if hooks:
        folder.write("jobs/shop/hooks.lua", hooks.replace("POSTED", f"{web.url}/posted"))
    cluster.start()

    for step, victim in enumerate([*cluster.services, "nats", "wiped nats"], 1):
        turnstile.open_to(step * 120 + 60)
        wait_until(lambda step=step: turnstile.arrived >= step * 120, PATIENCE)
        kill_and_restart(cluster, victim)
    assert rounds_finished(folder) == 0
    turnstile.open_to(PAGES)

    expected = sorted(f"{number}-{side}" for number in range(PAGES) for side in "ab")
    wait_until(lambda: rounds_finished(folder) >= 2, PATIENCE)
    assert sorted(fields["title"] for fields in folder.stored()) == expected
    wait_until(lambda: not folder.sql("SELECT 1 FROM _spyweb_outbox"), PATIENCE)
    alerts = {each.headers["Idempotency-Key"]: each.json for each in web.at("/hook")}.values()
    assert sorted(item["title"] for alert in alerts for item in alert["items"]) == expected
    assert all(alert.get("hooked", False) == bool(hooks) for alert in alerts)
    posts = Counter(request.body for request in web.at("/posted"))
    assert set(posts.values()) == ({1} if hooks else set())


def rounds_finished(folder):
    return folder.sql("SELECT rounds FROM _spyweb_jobs")[0][0]


def kill_and_restart(cluster, victim):
    if victim in cluster.services:
        cluster.services[victim][-1].kill()
        cluster.start(victim)
        return
    cluster.broker.close()
    if victim == "wiped nats":
        cluster.broker.wipe()
    cluster.broker.start()


def test_a_dead_fetchers_cycles_are_redone_by_another(cluster, folder, web):
    web["*"] = turnstile = Turnstile()
    folder.job(urls=[f"{web.url}/page/{number}" for number in range(8)], workers=8)
    gateway = cluster.start("api", "scheduler", "store")
    first, _ = [cluster.launch("fetcher", SPYWEB_FETCH_SLOTS="4") for _ in range(2)]
    wait_until(lambda: len(web.requests) == 8)

    first.kill()
    killed_at = time.monotonic()
    turnstile.open_to(8)
    assert gateway.wait_for_health("ok")["last_round"]["new"] == 16
    print(f"redone after {time.monotonic() - killed_at:.1f} s")
    assert len(web.requests) == 12


def test_a_hookrunner_paused_past_its_lease_writes_nothing_more(cluster, folder, web):
    web["/"], web["/posted"] = listing("a"), ""
    folder.job(url=web.url)
    folder.write(
        "jobs/shop/hooks.lua",
        f"""db_exec("CREATE TABLE IF NOT EXISTS writes (vm)")
        local vm = global_store_incr("vms", 0, 1)
        function before_fetch(request)
            while vm == 1 do
                pcall(db_exec, "INSERT INTO writes VALUES (?)", {{ vm }})
                pcall(store_set, "owner", vm)
                pcall(fs_append, "writes.txt", vm)
                pcall(http_post, "{web.url}/posted", "")
            end
            store_set("owner", vm)
            return request
        end""",
    )
    gateway = cluster.start()
    [paused] = cluster.services["hookrunner"]
    wait_until(lambda: web.at("/posted"))
    paused.process.send_signal(signal.SIGSTOP)
    cluster.start("hookrunner")
    gateway.wait_for_health("ok")

    def traces():
        return (
            folder.sql("SELECT count(*) FROM writes"),
            folder.sql("SELECT value FROM lua_user WHERE key = 'shop:owner'"),
            (folder.root / "jobs/shop/writes.txt").read_text(),
            len(web.at("/posted")),
        )

    before = traces()
    paused.process.send_signal(signal.SIGCONT)
    wait_until(lambda: "joins anew" in paused.log and len(cluster.members("hookrunner")) == 2)
    assert traces() == before
    assert before[1] == [("2",)]


def test_a_store_restart_leaves_a_jobs_vm_alone(cluster, folder, web):
    web["/"] = listing("a")
    folder.job(url=web.url, interval=1)
    folder.write(
        "jobs/shop/hooks.lua", 'n = 0 function on_finished() n += 1 print("round " .. n) end'
    )
    cluster.start()
    [hookrunner] = cluster.services["hookrunner"]
    wait_until(lambda: "round 1\n" in hookrunner.log)
    kill_and_restart(cluster, "store")
    rounds = hookrunner.log.count("round ")
    wait_until(lambda: f"round {rounds + 2}\n" in hookrunner.log)
    assert hookrunner.log.count("round 1\n") == 1
