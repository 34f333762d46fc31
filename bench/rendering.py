"""Rendered pages a second, as a ratio to Crawlee's PlaywrightCrawler, and memory over many."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from bench import site
from bench.contenders import HERE, SPYWEB, Run, timed, write_job

CRAWLEE_PYTHON = HERE.parent / ".venv-crawlee" / "bin" / "python"
AT_ONCE = 8
ITEMS = 20
_SHELL = """<!doctype html><meta charset="utf-8"><title>Listing</title><main></main>
<script src="/app.js" data-from="/{number}.json"></script>"""
_APP = """fetch(document.currentScript.dataset.from).then((reply) => reply.json()).then((cards) => {
    document.querySelector("main").innerHTML = cards.join("");
});"""


def measure(seed: int, repeats: int = 3, pages: int = 120) -> None:
    """Start-up is taken off, by a run of as many pages as are open at once."""
    rates: dict[str, list[float]] = {"Crawlee": [], "spyweb run": []}
    with _shop(seed, pages + AT_ONCE) as urls:
        for _ in range(repeats):
            stored = []
            for name, contender in zip(rates, (_crawlee, _spyweb), strict=True):
                start_up, whole = contender(urls[:AT_ONCE]), contender(urls)
                rates[name].append(pages / (whole.seconds - start_up.seconds))
                stored.append(whole.items)
            if stored[0] != stored[1] or len(stored[0]) != len(urls) * ITEMS:
                raise SystemExit("the two stored other items than they should")
    print(f"{pages} script-built pages of {ITEMS} items, {AT_ONCE} at once; both stored the same")
    for name, runs in rates.items():
        each = ", ".join(f"{rate:.1f}" for rate in runs)
        ratio = median(runs) / median(rates["Crawlee"])
        print(f"  {name:<12} {median(runs):6.1f} pages/s  {ratio:5.2f} x Crawlee  (runs: {each})")


def memory(seed: int, pages: int = 500) -> None:
    """The median PSS of SpyWeb, Playwright's driver and Chromium, in each hundred pages."""
    samples: dict[int, list[float]] = {}
    with _shop(seed, pages) as urls, _project(urls) as project:
        quiet = subprocess.DEVNULL
        with psutil.Popen([SPYWEB, "run"], cwd=project, stdout=quiet, stderr=quiet) as run:
            while run.poll() is None:
                time.sleep(0.5)
                with contextlib.suppress(psutil.Error, sqlite3.Error):
                    family = [run, *run.children(recursive=True)]
                    megabytes = sum(each.memory_full_info().pss for each in family) / 1e6
                    if 0 < (done := _pages_done(project)) < pages:
                        samples.setdefault(done // 100, []).append(megabytes)
        if _pages_done(project) != pages:
            raise SystemExit("not every page was stored")
    print(f"Memory over {pages} rendered pages, {AT_ONCE} at once")
    for hundred, sizes in samples.items():
        print(f"  pages {hundred * 100:>4} to {hundred * 100 + 99:<4} {median(sizes):6.0f} MB")


def _pages_done(project: Path) -> int:
    with contextlib.closing(sqlite3.connect(f"file:{project}/data?mode=ro", uri=True)) as database:
        return int(database.execute("SELECT count(*) FROM records").fetchone()[0]) // ITEMS


@contextlib.contextmanager
def _shop(seed: int, pages: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "pages")
        folder.mkdir()
        (folder / "favicon.ico").touch()
        (folder / "app.js").write_text(_APP)
        for number in range(pages):
            cards = site.listing(seed, number, ITEMS).partition("<main>")[2].partition("</main>")[0]
            # Without images, which we would block and Crawlee would load.
            cards = cards.replace("<img ", "<span ")
            (folder / f"{number}.json").write_text(json.dumps(cards.splitlines(keepends=True)))
            (folder / f"{number}.html").write_text(_SHELL.format(number=number))
        with site.serving(Path(name)) as address:
            yield [f"{address}/{number}.html" for number in range(pages)]


@contextlib.contextmanager
def _project(urls: list[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        with (write_job(Path(name), urls, workers=AT_ONCE) / "config.toml").open("a") as config:
            config.write("render = true\n")
        yield Path(name)


def _spyweb(urls: list[str]) -> Run:
    with _project(urls) as project:
        return timed([SPYWEB, "run"], project, "data")


def _crawlee(urls: list[str]) -> Run:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise SystemExit("The benchmark needs Chromium: apt-get install chromium")
    with tempfile.TemporaryDirectory() as name:
        Path(name, "urls.txt").write_text("\n".join(urls))
        peer = [CRAWLEE_PYTHON, HERE / "crawlee_peer.py", chromium, str(AT_ONCE)]
        return timed(peer, Path(name), "items.db")
