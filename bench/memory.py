"""What `spyweb start` holds once its rounds are done and it waits for the next."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

import psutil

from bench import site
from bench.contenders import HOOKS, SPYWEB, write_job

# Long enough for the search index to catch up.
SETTLE_SECONDS = 40


def idle(seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site.write_pages(folder, seed, pages=2000, items=50)
        with site.serving(folder) as address:
            for pages in (1, 2000):
                project = folder / f"project-{pages}"
                write_job(project, [f"{address}/{number}.html" for number in range(pages)])
                print(f"Idle after a round of {pages} page(s): {resident_mb(project):.0f} MB")


def scripted_jobs(seed: int, jobs: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site.write_pages(folder, seed, pages=1, items=50)
        with site.serving(folder) as address:
            for number in range(jobs):
                job = write_job(folder / "project", [f"{address}/0.html"], f"job-{number}")
                (job / "hooks.lua").write_text(f"local number = {number}\n{HOOKS}")
            total = resident_mb(folder / "project")
    print(f"{jobs} idle scripted jobs: {total:.0f} MB in all, {total / jobs:.2f} MB a job")


def resident_mb(project: Path) -> float:
    """Of the process and its children together."""
    port = site.free_port()
    with subprocess.Popen([SPYWEB, "start", "-q", "--port", str(port)], cwd=project) as monitor:
        try:
            site.wait_for_port(port)
            while not _all_jobs_ran(port):
                time.sleep(0.5)
            time.sleep(SETTLE_SECONDS)
            process = psutil.Process(monitor.pid)
            family = [process, *process.children(recursive=True)]
            return float(sum(each.memory_info().rss for each in family)) / 1e6
        finally:
            monitor.terminate()


def _all_jobs_ran(port: int) -> bool:
    with urlopen(f"http://127.0.0.1:{port}/api/status") as reply:
        jobs = json.load(reply)["jobs"]
    if problems := [problem for job in jobs for problem in job["problems"]]:
        raise SystemExit(problems[0])
    return all(job["health"] == "ok" for job in jobs)
