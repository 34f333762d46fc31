"""What `spyweb.run` costs for each URL, and what it reaches on real pages."""

import asyncio
import tempfile
import time
from pathlib import Path
from typing import Any

import aiohttp
from selectolax.lexbor import LexborHTMLParser

import spyweb
from bench import site


def measure(seed: int) -> None:
    print("spyweb.run with a scraper that does nothing, in µs a URL, for 1,000 and 100,000 URLs")
    cases: dict[str, dict[str, Any]] = {
        "async": {"scraper": _async_item, "on_result": _async_ignore},
        "plain": {"scraper": _item, "on_result": _ignore},
        "plain, 32 workers": {"scraper": _item, "on_result": _ignore, "workers": 32},
        "async, 32 workers, dedup, store": {
            "scraper": _async_item,
            "on_result": _async_ignore,
            "workers": 32,
            "dedup": True,
            "store": True,
        },
    }
    _seconds(range(1), dedup=True, **cases["plain"])  # Imports are not counted.
    for name, options in cases.items():
        costs = [_seconds(range(urls), **options) / urls * 1e6 for urls in (1000, 100_000)]
        print(f"  {name:<34} {costs[0]:6.0f} {costs[1]:6.0f}")
    print("spyweb.run with aiohttp and selectolax, 32 workers, dedup and store")
    for pages, items in ((5000, 3), (200, 500)):
        _real_pages(seed, pages, items)


def _real_pages(seed: int, pages: int, items: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        kilobytes = site.write_pages(Path(name), seed, pages, items)
        with site.serving(Path(name)) as address:
            seconds = _seconds(
                [f"{address}/{number}.html" for number in range(pages)],
                initializer=_open_session,
                scraper=_scrape,
                on_result=_async_ignore,
                on_finish=lambda o: o.session.close(),
                workers=32,
                dedup=True,
                store=True,
            )
    print(f"  {pages} pages of {kilobytes:.0f} KB and {items} items: {pages / seconds:.0f} pages/s")


def _seconds(urls: Any, **options: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = {"on_finish": _ignore, "database": Path(folder, "data"), **options}
        started = time.perf_counter()
        summary = spyweb.run(indexer=lambda o: urls, **options)
        seconds = time.perf_counter() - started
    if summary != spyweb.Summary(urls=len(urls), results=len(urls)):
        raise SystemExit(f"the run went wrong: {summary}")
    return seconds


async def _open_session(o: spyweb.Options) -> None:
    o.session = aiohttp.ClientSession()


async def _scrape(o: spyweb.Options, url: str) -> list[dict[str, str]]:
    async with o.session.get(url) as reply:
        page = await asyncio.to_thread(LexborHTMLParser, await reply.read())
    return [{"page": url, "text": item.text()} for item in page.css(".item")]


def _item(o: spyweb.Options, url: int) -> dict[str, str]:
    return {"title": f"Item {url}"}


async def _async_item(o: spyweb.Options, url: int) -> dict[str, str]:
    return _item(o, url)


def _ignore(*arguments: object) -> None:
    pass


async def _async_ignore(*arguments: object) -> None:
    pass
