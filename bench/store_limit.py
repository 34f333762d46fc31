"""How many cycles a second the one store takes over NATS, with nothing fetched or parsed."""

import asyncio
import tempfile
import time
from contextlib import ExitStack, aclosing
from pathlib import Path

import uvloop

from bench.cluster import Cluster
from spyweb_core.cluster.bus import Bus
from spyweb_core.cluster.connection import Connection
from spyweb_core.cluster.remote import Remote
from spyweb_core.identity import item_hash
from spyweb_core.messages import Candidate, Commit, CycleReport
from spyweb_core.operations import new_op
from spyweb_core.protocols import Store

CYCLES = 10_000
ITEMS = 50
AT_ONCE = 128


def measure() -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        cluster = Cluster(Path(name), stack)
        cluster.serve("store")
        uvloop.run(_drive(cluster.nats_url))


def _commit_of(page: int) -> Commit:
    rows = [
        {"title": f"Item {page}-{n} of the listing", "price": "$19.99", "seller": "Seller & sons"}
        | {"link": f"http://127.0.0.1/products/{page}-{n}?from=list"}
        for n in range(ITEMS)
    ]
    return Commit(
        "job", "Job", "round", "", [Candidate(item_hash(row, []), row, []) for row in rows]
    )


async def _drive(url: str) -> None:
    commits = [_commit_of(page) for page in range(CYCLES)]
    async with aclosing(Connection()) as connection:
        await connection.open(url, "bench")
        async with Bus(connection).running() as bus:
            store = Remote(bus).client(Store)
            await store.jobs()
            print(f"The store alone, {CYCLES} cycles of {ITEMS} items, {AT_ONCE} at once")
            for label, expected in (("all new", CYCLES * ITEMS), ("all known", 0)):
                started = time.perf_counter()
                new = await asyncio.gather(
                    *(_send(store, commits[n::AT_ONCE]) for n in range(AT_ONCE))
                )
                if sum(new) != expected:
                    raise SystemExit("the store took other items as new than it should")
                print(f"  {label:<10} {CYCLES / (time.perf_counter() - started):6.0f} cycles/s")


async def _send(store: Store, commits: list[Commit]) -> int:
    new = 0
    for commit in commits:
        new += len(await store.commit(new_op(), commit))
        await store.record_cycle(new_op(), CycleReport(commit.job_id, commit.url, time.time()))
    return new
