"""What the gateway's pages, searches and exports cost as records and jobs grow."""

import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import psutil

from bench.site import free_port
from spyweb_store.archive.cursors import cursor_at

SIZES = (10_000, 1_000_000)
JOBS = 5000
REPEATS = 50
FIRST_ID = 1_767_225_600_000_000_000
RECORDS = "/api/jobs/job_0/records"
_JOB = """[[jobs]]
name = "Job {number}"
url = "http://127.0.0.1:{port}/livez?job={number}"
selector = ".item"
fields = ["title:h2", "price:.price", "link:a@href"]
"""


@dataclass
class Gateway:
    process: psutil.Process
    port: int

    def open(self, path: str, method: str = "GET") -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, headers={"Connection": "close"})
        reply = connection.getresponse()
        if reply.status != 200:
            raise SystemExit(f"{path}: {reply.status} {reply.read()!r}")
        return reply

    def ask(self, path: str, method: str = "GET") -> dict:
        return json.load(self.open(path, method))

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def is_ready(self) -> bool:
        try:
            return not self.open("/livez").read()
        except ConnectionError:
            return False

    def milliseconds(self, path: str, method: str = "GET", repeats: int = REPEATS) -> float:
        """The best time, which other work on the machine disturbs least."""
        times = []
        for _ in range(repeats):
            started = time.perf_counter()
            self.ask(path, method)
            times.append(time.perf_counter() - started)
        return min(times) * 1000


def measure(seed: int) -> None:
    small, large = (_with_records(count, seed) for count in SIZES)
    print(f"{'Records':<44}{SIZES[0]:>10,}{SIZES[1]:>11,}  ratio")
    for label in small:
        ratio = large[label] / small[label]
        print(f"  {label:<42}{small[label]:10.1f}{large[label]:11.1f}{ratio:7.1f}")
    _with_jobs()


def _with_records(count: int, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name, _started(Path(name), 1) as gateway:
        with closing(sqlite3.connect(Path(name) / "data", timeout=60)) as data:
            with data:
                data.executemany("INSERT INTO records VALUES ('job_0', ?, ?)", _rows(count, seed))
            started = time.perf_counter()
            _wait(
                lambda: (
                    data.execute("SELECT indexed FROM _spyweb_search_mark").fetchone()[0] == count
                )
            )
            indexing = time.perf_counter() - started
        figures = {}
        for label, (query, expected) in _queries(count).items():
            if len(gateway.ask(f"{RECORDS}?{query}")["records"]) != expected:
                raise SystemExit(f"{query} did not find {expected} records")
            before = gateway.cpu_seconds()
            figures[f"{label}, ms"] = gateway.milliseconds(f"{RECORDS}?{query}")
            figures[f"{label}, CPU ms"] = (gateway.cpu_seconds() - before) * 1000 / REPEATS
        by_price = gateway.milliseconds(f"{RECORDS}?sort=price", repeats=1)
        figures |= {"sorted by a field (reads all), ms": by_price, "indexing, s": indexing}
        figures["CSV export, MB before"] = gateway.process.memory_info().rss / 1e6
        figures["CSV export, s"], figures["CSV export, peak MB"] = _export(gateway, count)
        return figures


def _rows(count: int, seed: int) -> Iterator[tuple[int, str]]:
    """`item` is in every title, `desk` in 5%, `lamp` in 1% and `zebra` in five, evenly spread."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("bcdfghjkmnpqrstvw", k=6)) for _ in range(5000)]
    for number in range(count):
        title = ["Item", *chance.choices(words, k=4)]
        title += ["lamp"] * (number % 100 == 0) + ["zebra"] * (number % (count // 5) == 0)
        title += ["desk"] * (number % 20 == 1)
        fields = {
            "title": " ".join(title),
            "price": str(chance.randrange(100_000) / 100),
            "link": f"http://127.0.0.1/products/{number}",
        }
        timestamp = FIRST_ID + number * 1000
        record = {"fields": fields, "timestamp": timestamp, "hash": f"{number:016x}"}
        yield timestamp, json.dumps(record)


def _queries(count: int) -> dict[str, tuple[str, int]]:
    """Each with the number of records that it must find."""
    middle, oldest = (f"cursor={cursor_at(FIRST_ID + left * 1000)}" for left in (count // 2, 50))
    return {
        "first page": ("", 50),
        "middle page": (middle, 50),
        "last page": (oldest, 50),
        "search, word in every record": ("q=item", 50),
        "search, word in 5%": ("q=desk", 50),
        "search, inside a word in 1%": ("q=amp", 50),
        "search, word in 1%": ("q=lamp", 50),
        "search, word in 1%, middle page": (f"q=lamp&{middle}", 50),
        "search, word in five records": ("q=zebra", 5),
        "search, common and rare word": ("q=item+zebra", 5),
        "search, word in none": ("q=unicorn", 0),
        "one item's history": (f"hash={7:016x}", 1),
    }


def _export(gateway: Gateway, count: int) -> tuple[float, float]:
    started, lines, peak = time.perf_counter(), 0, 0
    reply = gateway.open("/api/jobs/job_0/export?format=csv")
    while chunk := reply.read(256 * 1024):
        lines += chunk.count(b"\n")
        peak = max(peak, gateway.process.memory_info().rss)
    if lines < count:
        raise SystemExit("the export left records out")
    return time.perf_counter() - started, peak / 1e6


def _with_jobs() -> None:
    with tempfile.TemporaryDirectory() as name, _started(Path(name), JOBS) as gateway:
        print(f"{JOBS:,} jobs in one jobs.toml, ms")
        for path in ("overview", "overview?q=job+42&sort=health", "jobs/job_42", "status"):
            print(f"  {path:<42}{gateway.milliseconds(f'/api/{path}', repeats=10):10.1f}")
        slowest = max(gateway.milliseconds("/api/overview", repeats=1) for _ in range(200))
        print(f"  {'overview, slowest of 200':<42}{slowest:10.1f}")
        for method, path in (("GET", "jobs/job_42/config"), ("POST", "jobs/job_42/pause")):
            print(f"  {path:<42}{gateway.milliseconds(f'/api/{path}', method, 1):10.1f}")


@contextmanager
def _started(root: Path, jobs: int) -> Iterator[Gateway]:
    """The jobs' site is this gateway's own probe, which has no items."""
    port = free_port()
    (root / "jobs.toml").write_text(
        "\n".join(_JOB.format(number=n, port=port) for n in range(jobs))
    )
    command = [sys.executable, "-m", "spyweb", "start", "-qq", "--port", str(port)]
    with subprocess.Popen(command, cwd=root) as process:
        try:
            gateway = Gateway(psutil.Process(process.pid), port)
            _wait(gateway.is_ready)
            _wait(lambda: not gateway.ask("/api/overview")["counts"]["waiting"])
            yield gateway
        finally:
            process.terminate()


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 900
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("the gateway never became ready")
        time.sleep(0.25)
