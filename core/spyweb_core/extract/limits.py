"""How much one page may ask of the extractor."""

from collections.abc import Iterable

from spyweb_core.errors import ExtractionError

MAX_ITEMS = 100_000
MAX_HTML_DEPTH = 10_000
MAX_JSON_DEPTH = 200
# The largest sitemap that its protocol allows.
MAX_UNPACKED_BYTES = 50 * 1024 * 1024
MAX_CHARACTERS = 50_000_000

NESTED_ITEMS = "do the selector's matches lie inside each other?"


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise ExtractionError(f"the page has more than {MAX_ITEMS:,} items; narrow the selector")


class TextBudget:
    """Items inside items repeat their text, which can grow to the square of the page's size."""

    def __init__(self) -> None:
        self._left = MAX_CHARACTERS

    def collect(self, texts: Iterable[str]) -> list[str]:
        collected, left = [], self._left
        for text in texts:
            left -= len(text)
            if left < 0:
                raise ExtractionError(
                    f"the fields hold more than {MAX_CHARACTERS:,} characters; {NESTED_ITEMS}"
                )
            collected.append(text)
        self._left = left
        return collected
