"""The benchmark's job in Scrapy. Reads urls.txt in the current folder, and writes items.db."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import scrapy
from lxml import etree
from parsel.csstranslator import css2xpath
from scrapy.crawler import CrawlerProcess

BATCH = 1000


def _compiled(css: str) -> etree.XPath:
    """Compiled once, which makes the spider far faster than `card.css(...).get()` would."""
    return etree.XPath(f"string({css2xpath(css)})", smart_strings=False)


CARDS = etree.XPath(css2xpath(".item"))
TEXTS = {"title": _compiled("h2"), "price": _compiled(".price"), "seller": _compiled(".seller")}
LINK = _compiled("a.more::attr(href)")


class Listings(scrapy.Spider):
    name = "listings"
    start_urls = Path("urls.txt").read_text().split()

    def parse(self, response: Any) -> Iterator[dict[str, Any]]:
        # One Scrapy item a page: the engine's cost for each item would otherwise dominate.
        cards = [
            {name: " ".join(read(card).split()) for name, read in TEXTS.items()}
            | {"link": response.urljoin(LINK(card))}
            for card in CARDS(response.selector.root)
        ]
        yield {"cards": cards}


class Store:
    def open_spider(self) -> None:
        self.rows: list[tuple[str, str]] = []
        self.database = sqlite3.connect("items.db")
        self.database.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384;
               CREATE TABLE records (hash TEXT PRIMARY KEY, json TEXT NOT NULL);"""
        )

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        for card in item["cards"]:
            text = json.dumps({"fields": card})
            self.rows.append((hashlib.blake2b(text.encode(), digest_size=8).hexdigest(), text))
        if len(self.rows) >= BATCH:
            self.flush()
        return item

    def flush(self) -> None:
        with self.database:
            self.database.executemany("INSERT OR IGNORE INTO records VALUES (?, ?)", self.rows)
        self.rows.clear()

    def close_spider(self) -> None:
        self.flush()
        self.database.close()


if __name__ == "__main__":
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 32,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
            "DOWNLOAD_DELAY": 0,
            "ITEM_PIPELINES": {Store: 1},
            "LOG_LEVEL": "ERROR",
            "ROBOTSTXT_OBEY": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Listings)
    process.start()
