"""Pages a second for each source, small and large, through `spyweb run`."""

import json
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import site
from bench.contenders import SPYWEB, Run, timed

# Pages in a run, and items on each.
SIZES = ((2000, 5), (100, 500))
Lamps = list[dict[str, str]]


def _lamps(seed: int, page: int, count: int) -> Lamps:
    dice = random.Random(f"{seed}-{page}")
    return [
        {
            "name": " ".join(dice.choices(site.WORDS, k=5)),
            "about": " ".join(dice.choices(site.WORDS, k=50)),
            "price": f"{dice.randrange(500, 200_000) / 100:,.2f}",
            "day": f"{dice.randrange(1, 29)} Mar 2024",
            "time": f"{dice.randrange(24):02}:{dice.randrange(60):02}:00",
            "url": f"/lamps/{page}-{position}",
        }
        for position in range(count)
    ]


def _each(lamps: Lamps, template: str) -> str:
    return "".join(template.format(**lamp) for lamp in lamps)


def _html(lamps: Lamps) -> str:
    card = "<li><a href={url}>{name}</a><p>{about}</p><b>${price}</b><i>{day}</i></li>"
    return f"<!doctype html><ul>{_each(lamps, card)}</ul>"


def _rss(lamps: Lamps) -> str:
    item = """<item><title>{name}</title><link>{url}</link><pubDate>{day} {time} GMT</pubDate>
        <description><![CDATA[<p>{about}</p>]]></description></item>"""
    return f"<rss><channel>{_each(lamps, item)}</channel></rss>"


def _sitemap(lamps: Lamps) -> str:
    return f"<urlset>{_each(lamps, '<url><loc>{url}</loc></url>')}</urlset>"


def _products(lamps: Lamps) -> str:
    things = [{"@type": "Product", **lamp, "offers": {"price": lamp["price"]}} for lamp in lamps]
    return f'<script type="application/ld+json">{json.dumps(things)}</script>{_html(lamps)}'


_UNTYPED = 'selector = "li"\nfields = ["name:a", "link:a@href", "price:b", "day:i"]'
_TYPED = """selector = "li"
fields = ["name:a", "link:a@href", { name = "price", selector = "b", type = "number" },
  { name = "day", selector = "i", type = "date" }]"""
_JSON = 'selector = "$[*]"\nfields = ["name:name", "link:url@href", "price:price", "day:day"]'
SOURCES: dict[str, tuple[Callable[[Lamps], str], str]] = {
    "HTML": (_html, _UNTYPED),
    "HTML, typed": (_html, _TYPED),
    "JSON": (json.dumps, _JSON),
    "RSS": (_rss, ""),
    "sitemap": (_sitemap, ""),
    "product": (_products, 'source = "product"'),
    "text": (_html, 'source = "text"'),
}


def measure(seed: int) -> None:
    for pages, count in SIZES:
        print(f"{pages} new pages of {count} items")
        lamps = [_lamps(seed, page, count) for page in range(pages + 1)]
        for name, (render, keys) in SOURCES.items():
            bodies = [render(each).encode() for each in lamps]
            rate = _pages_a_second(bodies, keys, items_a_page=1 if name == "text" else count)
            print(f"  {name:<12} {len(bodies[0]) / 1000:6.1f} KB {rate:6.0f} pages/s")


def _pages_a_second(bodies: list[bytes], keys: str, items_a_page: int) -> float:
    """A run of one page stands for start-up, and is taken off."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "pages").mkdir()
        for number, body in enumerate(bodies):
            Path(name, "pages", f"{number}.html").write_bytes(body)
        with site.serving(Path(name)) as address:
            urls = [f"{address}/{number}.html" for number in range(len(bodies))]
            start_up, whole = _run(urls[:1], keys), _run(urls, keys)
    if len(whole.items) != len(urls) * items_a_page:
        raise SystemExit(f"{len(whole.items)} items were stored from {len(urls)} pages")
    return (len(urls) - 1) / (whole.seconds - start_up.seconds)


def _run(urls: list[str], keys: str) -> Run:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "jobs.toml").write_text(
            f'[[jobs]]\nname = "a"\nurls = {json.dumps(urls)}\nworkers = 32\nstagger_ms = 0\n{keys}'
        )
        return timed([SPYWEB, "run"], Path(name), "data")
