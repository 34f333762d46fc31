"""Real fetcher processes, on NATS."""

import threading
import time

from tests.cluster.conftest import cluster, cold_cluster  # noqa: F401
from tests.support.waiting import wait_until
from tests.support.web import Web, listing


def test_three_fetchers_keep_one_limit_and_slow_no_other_host(cluster, web):  # noqa: F811
    arrivals, queued = [], threading.Event()
    web["*"] = lambda _: arrivals.append(time.monotonic()) or queued.set() or listing("a")
    cluster.start("store")
    for fetcher in [cluster.launch("fetcher", SPYWEB_FETCH_SLOTS="2") for _ in range(3)]:
        wait_until(lambda fetcher=fetcher: fetcher.probe() == 200)
    cluster.start("scheduler")
    project = cluster.project
    with Web("127.0.0.2") as other:
        other["*"] = listing("b")
        # Far more workers than the fleet has slots, and a limit that would hold them for a minute.
        project.job(urls=[f"{web.url}/{n}" for n in range(300)], workers=300, rate_limit=5)
        wait_until(queued.is_set)
        project.job("same", urls=[f"{web.url}/same/{n}" for n in range(20)], workers=20)
        project.job("other", urls=[f"{other.url}/{n}" for n in range(50)], workers=4)
        wait_until(lambda: len(other.requests) == 50 and len(arrivals) >= 16)
    assert len(arrivals) < 200
    # A request may be held up on its way, but none may come before its turn.
    times = sorted(arrivals)
    assert all(
        times[last] - times[first] >= (last - first) / 5 - 0.5
        for last in range(len(times))
        for first in range(last)
    )
