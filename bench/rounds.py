"""Later rounds: pages that have not changed, and what a `key` costs."""

import tempfile
from pathlib import Path
from statistics import median

from bench import site
from bench.contenders import SPYWEB, scrapy, spyweb, timed, write_job
from bench.speed import rate_of

KEY = 'key = ["link"]\nalert_on = ["new", "changed", "gone", "back"]\n'


def unchanged(seed: int, repeats: int, pages: int = 2000, items: int = 50) -> None:
    """Scrapy has no such skip, so its rate is that on new pages."""
    theirs, ours = [], []
    with tempfile.TemporaryDirectory() as name:
        kilobytes = site.write_pages(Path(name), seed, pages + 1, items)
        with site.serving(Path(name), validators=False) as address:
            urls = [f"{address}/{number}.html" for number in range(pages + 1)]
            for _ in range(repeats):
                rate, stored = rate_of(scrapy, urls)
                our_rate, our_stored = rate_of(lambda urls: spyweb(urls, rounds=2), urls)
                if our_stored != stored:
                    raise SystemExit("spyweb stored other items than Scrapy")
                theirs.append(rate)
                ours.append(our_rate)
    print(f"{pages} unchanged pages of {kilobytes:.0f} KB, with no validators; the same items")
    print(f"  Scrapy     {median(theirs):6.0f} pages/s")
    print(
        f"  spyweb run {median(ours):6.0f} pages/s  {median(ours) / median(theirs):5.2f} x Scrapy"
    )


def keyed(seed: int, repeats: int) -> None:
    print("Seconds for a round with a key, over those without; start-up is taken off")
    for pages, items in ((2000, 3), (2000, 50), (200, 500)):
        with tempfile.TemporaryDirectory() as name:
            site.write_pages(Path(name), seed, pages + 1, items)
            with site.serving(Path(name), validators=False) as address:
                urls = [f"{address}/{number}.html" for number in range(pages + 1)]
                runs = [
                    [_three_rounds(Path(name), urls, config) for config in ("", KEY)]
                    for _ in range(repeats)
                ]
        kinds = enumerate(("new", "known, on changed pages", "on unchanged pages"))
        ratios = (f"{kind} {median(k[at] / p[at] for p, k in runs):.2f}" for at, kind in kinds)
        print(f"  {pages * items:>7} items on {pages:>4} pages: {'; '.join(ratios)}")


def _three_rounds(folder: Path, urls: list[str], config: str) -> list[float]:
    few, all_ = (_round_times(folder, chosen, config) for chosen in (urls[:1], urls))
    return [whole - start_up for start_up, whole in zip(few, all_, strict=True)]


def _round_times(folder: Path, urls: list[str], config: str) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        with (write_job(Path(name), urls) / "config.toml").open("a") as file:
            file.write(config)
        first = timed([SPYWEB, "run"], Path(name), "data")
        for url in urls:
            with (folder / "pages" / url.rpartition("/")[2]).open("a") as page:
                page.write("<!-- -->")
        later = [timed([SPYWEB, "run"], Path(name), "data") for _ in range(2)]
    if any(run.items != first.items for run in later):
        raise SystemExit("a later round stored more")
    return [run.seconds for run in (first, *later)]
