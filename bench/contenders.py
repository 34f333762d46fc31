"""The programs that are timed, each doing the same job on a list of URLs."""

import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SPYWEB = Path(sys.executable).with_name("spyweb")
SCRAPY_PYTHON = HERE.parent / ".venv-scrapy" / "bin" / "python"

JOB = """\
name = "{name}"
urls = {urls}
workers = {workers}
stagger_ms = 0
selector = ".item"
fields = ["title:h2", "price:.price", "seller:.seller", "link:a.more@href"]
"""

# They do a hook's usual work, and keep every item so that the results can be compared.
HOOKS = """\
function before_fetch(request, ctx)
    request.headers["X-Worker"] = tostring(ctx.worker_id)
    return request
end

function filter_item(item)
    local price = tonumber(item.fields.price:match("[%d.]+"))
    if price <= 0 or item.fields.title:lower():find("sponsored") then return nil end
    return item
end
"""

Items = list[list[tuple[str, str]]]


@dataclass
class Run:
    seconds: float
    items: Items


Contender = Callable[[list[str]], Run]


def write_job(project: Path, urls: list[str], name: str = "listings", workers: int = 32) -> Path:
    folder = project / "jobs" / name
    folder.mkdir(parents=True)
    (folder / "config.toml").write_text(
        JOB.format(name=name, workers=workers, urls=json.dumps(urls))
    )
    return folder


def spyweb(urls: list[str], rounds: int = 1) -> Run:
    """Times the last round."""
    with tempfile.TemporaryDirectory() as name:
        write_job(Path(name), urls)
        return [timed([SPYWEB, "run"], Path(name), "data") for _ in range(rounds)][-1]


def spyweb_with_hooks(urls: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as name:
        (write_job(Path(name), urls) / "hooks.lua").write_text(HOOKS)
        return timed([SPYWEB, "run"], Path(name), "data")


def scrapy(urls: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "urls.txt").write_text("\n".join(urls))
        return timed([SCRAPY_PYTHON, HERE / "scrapy_peer.py"], Path(name), "items.db")


def timed(command: list[Path | str], folder: Path, database: str) -> Run:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return Run(seconds, stored_items(folder / database))


def stored_items(database: Path) -> Items:
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute("SELECT json FROM records")
        return sorted(sorted(json.loads(text)["fields"].items()) for (text,) in rows)
