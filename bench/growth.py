"""What ten times the jobs, the URLs or the stored items costs a `spyweb run`."""

import json
import os
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bench import site
from bench.contenders import JOB, SPYWEB, write_job

PAGES = 20_000
_FILL = """
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
    INSERT INTO records SELECT 'listings', n * 1000, json_object(
        'fields', json_object('title', hex(randomblob(40))), 'timestamp', n * 1000,
        'hash', lower(hex(randomblob(8)))) FROM numbers;
    INSERT OR IGNORE INTO seen SELECT json_extract(json, '$.hash') FROM records ORDER BY 1;
    INSERT OR IGNORE INTO _spyweb_seen (hash, job_id) SELECT hash, 'listings' FROM seen;
"""

SetUp = Callable[[Path, list[str], int], None]


def measure(seed: int) -> None:
    kinds: dict[str, tuple[SetUp, int]] = {
        "jobs": (_jobs, 1000),
        "URLs": (_urls, 2000),
        "stored items": (_stored_items, 100_000),
    }
    print("CPU seconds and peak MB of one `spyweb run` on 5 KB pages, start-up included")
    with tempfile.TemporaryDirectory() as name:
        site.write_pages(Path(name), seed, PAGES, 5, terse=True)
        with site.serving(Path(name)) as address:
            urls = [f"{address}/{number}.html" for number in range(PAGES)]
            for kind, (set_up, count) in kinds.items():
                few, many = (_cost(set_up, urls, size) for size in (count, count * 10))
                costs = (
                    f"{a:.1f} to {b:.1f} ({b / a:.1f} x)" for a, b in zip(few, many, strict=True)
                )
                print(f"  {count:,} to {count * 10:,} {kind}: {'; '.join(costs)}")


def _cost(set_up: SetUp, urls: list[str], count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        set_up(Path(name), urls, count)
        return _run(Path(name))


def _run(project: Path) -> tuple[float, float]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen([SPYWEB, "run"], cwd=project, stdout=quiet, stderr=quiet) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit("the run failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def _jobs(project: Path, urls: list[str], count: int) -> None:
    tables = (JOB.format(name=n, workers=1, urls=json.dumps([urls[n]])) for n in range(count))
    (project / "jobs.toml").write_text("".join(f"[[jobs]]\n{table}" for table in tables))


def _urls(project: Path, urls: list[str], count: int) -> None:
    write_job(project, urls[:count])


def _stored_items(project: Path, urls: list[str], count: int) -> None:
    _run(project)
    with closing(sqlite3.connect(project / "data")) as database:
        database.executescript(_FILL.format(count=count))
    write_job(project, urls[:2000])
