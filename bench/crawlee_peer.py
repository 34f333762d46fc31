"""The rendering job in Crawlee. Reads urls.txt in the current folder, and writes items.db."""

import asyncio
import json
import sqlite3
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler, PlaywrightCrawlingContext

# One call for the whole page, which is far faster than a locator for each field.
READ = """(cards) => cards.map((card) => ({
    title: card.querySelector("h2").textContent,
    price: card.querySelector(".price").textContent,
    seller: card.querySelector(".seller").textContent,
    link: card.querySelector("a.more").href,
}))"""


async def crawl(urls: list[str], chromium: str, pages: int) -> list[dict[str, str]]:
    items = []
    crawler = PlaywrightCrawler(
        browser_launch_options={"executable_path": chromium, "chromium_sandbox": False},
        concurrency_settings=ConcurrencySettings(pages, pages, desired_concurrency=pages),
    )

    @crawler.router.default_handler
    async def read(context: PlaywrightCrawlingContext) -> None:
        await context.page.wait_for_selector(".item")
        items.extend(await context.page.eval_on_selector_all(".item", READ))

    await crawler.run(urls)
    return items


if __name__ == "__main__":
    found = asyncio.run(crawl(Path("urls.txt").read_text().split(), sys.argv[1], int(sys.argv[2])))
    with sqlite3.connect("items.db") as database:
        database.execute("CREATE TABLE records (json TEXT NOT NULL)")
        rows = [(json.dumps({"fields": each}),) for each in found]
        database.executemany("INSERT INTO records VALUES (?)", rows)
