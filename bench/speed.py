"""Pages a second on new pages, as a ratio to Scrapy."""

import os
import tempfile
from pathlib import Path
from statistics import median

from bench import site
from bench.contenders import Contender, Items, scrapy


def compare(ours: dict[str, Contender], pages: int, items: int, seed: int, repeats: int) -> None:
    contenders = {"Scrapy": scrapy, **ours}
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    with tempfile.TemporaryDirectory() as name:
        kilobytes = site.write_pages(Path(name), seed, pages + 1, items, terse=items <= 5)
        with site.serving(Path(name)) as address:
            urls = [f"{address}/{number}.html" for number in range(pages + 1)]
            for _ in range(repeats):
                results = {name: rate_of(each, urls) for name, each in contenders.items()}
                for name, (rate, stored) in results.items():
                    if stored != results["Scrapy"][1] or len(stored) != len(urls) * items:
                        raise SystemExit(f"{name} stored other items than it should")
                    rates[name].append(rate)
    print(f"{pages} new pages of {kilobytes:.0f} KB and {items} items; all stored the same items")
    for name, runs in rates.items():
        each = ", ".join(f"{rate:.0f}" for rate in runs)
        ratio = median(runs) / median(rates["Scrapy"])
        print(f"  {name:<22} {median(runs):6.0f} pages/s  {ratio:5.2f} x Scrapy  (runs: {each})")


def rate_of(contender: Contender, urls: list[str]) -> tuple[float, Items]:
    """A run of one page stands for start-up, and is taken off."""
    os.sync()  # Or this run would pay for writing out what the last one left.
    start_up, whole = contender(urls[:1]), contender(urls)
    return (len(urls) - 1) / (whole.seconds - start_up.seconds), whole.items
