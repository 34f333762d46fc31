"""`python -m bench [NAME ...]` runs the named measurements; with none, those against Scrapy."""

import argparse
from collections.abc import Callable

from bench import (
    archive,
    cluster,
    faults,
    growth,
    latency,
    many_jobs,
    memory,
    python_api,
    rendering,
    rounds,
    sources,
    speed,
    store_limit,
)
from bench.contenders import spyweb, spyweb_with_hooks

parser = argparse.ArgumentParser(prog="python -m bench")
parser.add_argument("names", nargs="*")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
seed, repeats = options.seed, options.repeats


def _new_pages(pages: int, items: int) -> Callable[[], None]:
    ours = {
        "spyweb run": spyweb,
        "with two Lua hooks": spyweb_with_hooks,
        "cluster": cluster.on_nats,
    }
    return lambda: speed.compare(ours, pages, items, seed, repeats)


AGAINST_SCRAPY = {
    "listing": _new_pages(2000, 50),
    "small": _new_pages(10_000, 5),
    "large": _new_pages(200, 500),
    "unchanged": lambda: rounds.unchanged(seed, repeats),
}
MEASUREMENTS = AGAINST_SCRAPY | {
    "keyed": lambda: rounds.keyed(seed, repeats),
    "sources": lambda: sources.measure(seed),
    "python": lambda: python_api.measure(seed),
    "rendered": lambda: rendering.measure(seed, repeats),
    "rendered-memory": lambda: rendering.memory(seed),
    "scaling": lambda: cluster.scaling(seed),
    "store": store_limit.measure,
    "gateway": lambda: latency.measure(seed),
    "archive": lambda: archive.measure(seed),
    "idle": lambda: memory.idle(seed),
    "scripted": lambda: memory.scripted_jobs(seed),
    "jobs": lambda: many_jobs.measure(seed),
    "growth": lambda: growth.measure(seed),
    "faults": lambda: faults.measure(seed),
}

if unknown := set(options.names) - set(MEASUREMENTS):
    parser.error(f"unknown: {', '.join(unknown)}; choose from {', '.join(MEASUREMENTS)}")
for name in options.names or AGAINST_SCRAPY:
    MEASUREMENTS[name]()
