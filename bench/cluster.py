"""The five services on NATS, all on this machine."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from aiohttp import web

from bench import site
from bench.contenders import SPYWEB, Run, stored_items, write_job

LATENCY_SECONDS = 0.2
SLOTS = 8
POLL_SECONDS = 0.02


class Cluster:
    def __init__(self, project: Path, stack: ExitStack) -> None:
        self.project = project
        self._stack = stack
        self._port, nats_port = site.free_port(), site.free_port()
        self.nats_url = f"nats://127.0.0.1:{nats_port}"
        self._environment = {
            **os.environ,
            "SPYWEB_NATS_URL": self.nats_url,
            "SPYWEB_PORT": str(self._port),
            "SPYWEB_LOG": "error",
        }
        nats = shutil.which("nats-server") or "/usr/sbin/nats-server"
        listen = ["-a", "127.0.0.1", "-p", str(nats_port)]
        self._launch([nats, *listen, "-js", "-sd", str(project / "nats"), "-l", os.devnull])
        site.wait_for_port(nats_port)

    def serve(self, role: str, **environment: str) -> None:
        self._launch([str(SPYWEB), "serve", role], **environment)

    def wait_for_services(self, count: int) -> None:
        command = [SPYWEB, "status", "--json"]
        while True:
            output = subprocess.run(command, env=self._environment, capture_output=True).stdout
            if output and len(json.loads(output)["services"]) == count:
                return site.wait_for_port(self._port)

    def time_round(self, urls: list[str], workers: int = 32) -> Run:
        """From the moment that the job's round is seen to run, to its end."""
        write_job(self.project, urls, workers=workers)
        while not ((job := self._job()).get("running") or job.get("last_round")):
            time.sleep(POLL_SECONDS / 10)
        started = time.time()
        while not (job := self._job())["last_round"]:
            time.sleep(POLL_SECONDS * 10)
        if job["problems"]:
            raise SystemExit(job["problems"][0])
        return Run(max(job["last_run_at"] - started, 0), stored_items(self.project / "data"))

    def _job(self) -> dict[str, Any]:
        with urlopen(f"http://127.0.0.1:{self._port}/api/status") as reply:
            return next(iter(json.load(reply)["jobs"]), {})

    def _launch(self, command: list[str], **environment: str) -> None:
        process = subprocess.Popen(command, cwd=self.project, env=self._environment | environment)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)


@contextmanager
def running(fetchers: int = 1, **settings: str) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        cluster = Cluster(Path(name), stack)
        for role in ("store", "scheduler", "hookrunner", "api", *["fetcher"] * fetchers):
            cluster.serve(role, **settings)
        cluster.wait_for_services(4 + fetchers)
        yield cluster


def on_nats(urls: list[str]) -> Run:
    with running() as cluster:
        return cluster.time_round(urls)


def scaling(seed: int) -> None:
    rates = {}
    with _slow_site(seed) as address:
        for fetchers in (1, 4):
            urls = [f"{address}/{number}" for number in range(fetchers * SLOTS * 50)]
            with running(fetchers, SPYWEB_FETCH_SLOTS=str(SLOTS)) as cluster:
                run = cluster.time_round(urls, workers=64)
            if len(run.items) != len(urls) * 3:
                raise SystemExit("the cluster stored other items than it should")
            rates[fetchers] = len(urls) / run.seconds
    print(f"A site with {LATENCY_SECONDS * 1000:.0f} ms of latency, {SLOTS} slots a fetcher")
    for fetchers, rate in rates.items():
        print(f"  {fetchers} fetcher(s) {rate:6.1f} pages/s  {rate / rates[1]:5.2f} x one")


@contextmanager
def _slow_site(seed: int) -> Iterator[str]:
    async def page(request: web.BaseRequest) -> web.Response:
        await asyncio.sleep(LATENCY_SECONDS)
        body = site.listing(seed, int(request.path[1:]), items=3)
        return web.Response(text=body, content_type="text/html")

    async def listen() -> None:
        await loop.create_server(web.Server(page), "127.0.0.1", port)

    loop, port = asyncio.new_event_loop(), site.free_port()
    loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield f"http://127.0.0.1:{port}"
    loop.call_soon_threadsafe(loop.stop)
