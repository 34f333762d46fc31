import random
import time

from tests.support.waiting import wait_until
from tests.support.web import Web, free_port, listing

PAGES = 500
KILLS = 20


def test_twenty_kills_lose_and_repeat_nothing(project, web):
    dice = random.Random(2)
    web["*"] = lambda request: listing(*(f"{request.path[1:]}-{n}" for n in range(5)))
    port = free_port()
    urls = [f"{web.url}/{page}" for page in range(PAGES)]
    project.job(urls=urls, workers=8, webhook={"url": f"http://127.0.0.1:{port}/hook"})

    # Sorted, so that each kill falls among pages that are still new.
    for moment in sorted(dice.sample(range(1, PAGES - 20), KILLS)):
        kill_at_request(project, web, moment, dice.uniform(0, 0.004))
    assert 0 < len(project.stored()) < PAGES * 5

    expected = sorted(f"{page}-{n}" for page in range(PAGES) for n in range(5))
    with Web(port=port) as receiver:
        receiver["/hook"] = ""
        monitor = project.start()
        monitor.wait_for_health("ok")
        wait_until(lambda: not monitor.job()["alerts"]["pending"])
        assert sorted(receiver.alerted_titles()) == expected
    assert sorted(fields["title"] for fields in project.stored()) == expected
    assert project.sql("PRAGMA integrity_check") == [("ok",)]


def kill_at_request(project, web, page, jitter):
    def kill_soon(request):
        time.sleep(jitter)  # Moves the kill among the stages of the other workers' cycles.
        monitor.kill()
        return ""

    web[f"/{page}"] = kill_soon
    monitor = project.launch("-n")
    wait_until(lambda: monitor.process.poll() is not None)
    web[f"/{page}"] = listing(*(f"{page}-{n}" for n in range(5)))


def test_an_alert_in_flight_at_a_kill_is_sent_again_with_the_same_key(project, web):
    web["/"], web["/hook"] = listing("a"), web.stall
    project.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    monitor = project.start()
    wait_until(lambda: web.at("/hook"))
    monitor.kill()

    web["/hook"] = ""
    project.spyweb("run")
    first, second = web.at("/hook")
    assert (first.body, first.headers["Idempotency-Key"]) == (
        second.body,
        second.headers["Idempotency-Key"],
    )
