"""How punctual `spyweb start` is with thousands of jobs, and what they cost."""

import asyncio
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import aiohttp
import psutil
import uvloop
from aiohttp import web

from bench import site
from bench.contenders import SPYWEB

INTERVAL = 60
_JOB = """[[jobs]]
name = "job {number}"
url = "http://127.0.0.1:{port}/{number}"
selector = ".item"
fields = ["title:h2", "price:.price", "link:a@href"]
interval = {interval}
"""


def measure(seed: int, jobs: int = 10_000, minutes: float = 15) -> None:
    uvloop.run(_measure(site.listing(seed, 0, items=3), jobs, minutes))


async def _measure(page: str, jobs: int, minutes: float) -> None:
    arrivals: dict[str, list[float]] = defaultdict(list)

    async def answer(request: web.BaseRequest) -> web.Response:
        arrivals[request.path].append(time.monotonic())
        # One page in ten has a new item in each round.
        turn = (int(request.path[1:]) + len(arrivals[request.path])) // 10
        return web.Response(text=page.replace("/0-0?", f"/{turn}?"), content_type="text/html")

    port, gateway = site.free_port(), site.free_port()
    loop = asyncio.get_running_loop()
    server = await loop.create_server(web.Server(answer), "127.0.0.1", port, backlog=1024)
    with tempfile.TemporaryDirectory() as project:
        tables = (_JOB.format(number=each, port=port, interval=INTERVAL) for each in range(jobs))
        Path(project, "jobs.toml").write_text("".join(tables))  # noqa: ASYNC240
        command = [SPYWEB, "start", "-q", "--port", str(gateway)]
        with subprocess.Popen(command, cwd=project) as monitor:  # noqa: ASYNC220
            try:
                await _watch(psutil.Process(monitor.pid), gateway, minutes)
            finally:
                monitor.terminate()
    server.close()
    # From one request to the next, so each figure includes the length of the round before.
    late = sorted(b - a - INTERVAL for times in arrivals.values() for a, b in pairwise(times))
    print(
        f"{len(arrivals)} jobs, {len(late)} later rounds: {late[len(late) // 2]:.2f} s late at "
        f"the median, {late[len(late) * 99 // 100]:.2f} s at the 99th percentile"
    )


async def _watch(monitor: psutil.Process, gateway: int, minutes: float) -> None:
    await asyncio.to_thread(site.wait_for_port, gateway)
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        for half_minute in range(1, int(minutes * 2) + 1):
            slowest, until = 0.0, time.monotonic() + 30
            while (asked := time.monotonic()) < until:
                async with session.get(f"http://127.0.0.1:{gateway}/api/overview") as reply:
                    await reply.read()
                slowest = max(slowest, time.monotonic() - asked)
                await asyncio.sleep(2)
            family = [monitor, *monitor.children(recursive=True)]
            print(
                f"{half_minute / 2:4.1f} min: "
                f"{sum(each.memory_info().rss for each in family) / 1e6:.0f} MB, "
                f"{sum(sum(each.cpu_times()[:2]) for each in family):.0f} s of CPU, "
                f"the job list in at most {slowest:.2f} s"
            )
