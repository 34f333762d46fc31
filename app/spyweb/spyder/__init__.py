"""The Python API: an indexer lists URLs, a scraper reads each, and handlers get what comes."""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable
from typing import Any

from spyweb.spyder.options import Options
from spyweb.spyder.runner import Callables, Runner, Summary
from spyweb.spyder.threads import Threads, run_for_caller
from spyweb_core.errors import SpywebError

__all__ = ["Options", "SpywebError", "Summary", "run", "run_async"]

Indexer = Callable[[Options], Iterable[Any] | AsyncIterable[Any] | Awaitable[Iterable[Any]]]


def run(
    *,
    initializer: Callable[[Options], object] | None = None,
    indexer: Indexer,
    scraper: Callable[[Options, Any], object],
    on_result: Callable[[Options, Any], object] | None = None,
    on_error: Callable[[Options, Exception], object] | None = None,
    on_finish: Callable[[Options], object] | None = None,
    variance: float = 0,
    **options: Any,
) -> Summary:
    """Scrape each URL that `indexer` gives, with up to `variance` ms of random delay between.

    Each callable may be plain or async, and gets the shared options first. Of those, the runner
    itself reads `workers`, `interval`, `rounds`, `dedup`, `store`, `name`, `hash_fields` and
    `database`. What a callable raises goes to `on_error`; what that raises ends the run.
    """
    callables = Callables(initializer, indexer, scraper, on_result, on_error, on_finish)
    runner = Runner(callables, Options(options, variance=variance))
    return run_for_caller(runner.run, all_async=callables.all_async)


async def run_async(
    *,
    initializer: Callable[[Options], object] | None = None,
    indexer: Indexer,
    scraper: Callable[[Options, Any], object],
    on_result: Callable[[Options, Any], object] | None = None,
    on_error: Callable[[Options, Exception], object] | None = None,
    on_finish: Callable[[Options], object] | None = None,
    variance: float = 0,
    **options: Any,
) -> Summary:
    """`run` on the caller's event loop, which plain callables do not block."""
    callables = Callables(initializer, indexer, scraper, on_result, on_error, on_finish)
    runner = Runner(callables, Options(options, variance=variance))
    with Threads(1) as home:
        return await runner.run(home)
