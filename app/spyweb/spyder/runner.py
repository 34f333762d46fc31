"""One run: the initializer, rounds of the indexer and the scraper, and the finish."""

import asyncio
import contextlib
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from spyweb.spyder import defaults
from spyweb.spyder.options import Options, Plan, Storage, read
from spyweb.spyder.threads import Threads, call, each, is_async
from spyweb_core.clock import Clock
from spyweb_core.errors import SpywebError
from spyweb_core.job import Job
from spyweb_core.messages import CycleReport, Round, Task
from spyweb_core.round import run_round

if TYPE_CHECKING:
    from spyweb.spyder.memory import Memory


@dataclass
class Summary:
    """How many URLs were scraped, results handled, items left out as known, and errors met."""

    urls: int = 0
    results: int = 0
    known: int = 0
    errors: int = 0


class Callables(NamedTuple):
    initializer: Callable[..., Any] | None
    indexer: Callable[..., Any]
    scraper: Callable[..., Any]
    on_result: Callable[..., Any] | None
    on_error: Callable[..., Any] | None
    on_finish: Callable[..., Any] | None

    @property
    def all_async(self) -> bool:
        return all(is_async(function) for function in self if function)

    def with_defaults(self) -> dict[str, Callable[..., Any]]:
        functions = {}
        for name, given in self._asdict().items():
            functions[name] = getattr(defaults, name, None) if given is None else given
            if not callable(functions[name]):
                raise SpywebError(f"{name} must be a function, not {type(given).__name__}")
        return functions  # type: ignore[return-value]


def refuse_misspelt_handlers(names: Iterable[str]) -> None:
    """spyder's own `onResult` would pass for an option, and never be called."""
    handlers = {name.replace("_", ""): name for name in Callables._fields}
    handlers |= {"onfinished": "on_finish", "initialiser": "initializer"}
    for name in names:
        if (meant := handlers.get(name.lower().replace("_", ""), name)) != name:
            raise SpywebError(f"'{name}' would never be called; name it '{meant}'")


class Runner:
    def __init__(self, callables: Callables, options: Options, clock: Clock | None = None) -> None:
        self._functions = callables.with_defaults()
        refuse_misspelt_handlers(name for name in options if callable(options[name]))
        self._options = options
        self._plan = read(Plan, options)
        self._clock = clock or Clock()
        self._summary = Summary()
        self._memory: Memory | None = None
        self._stop = asyncio.Event()
        # What ended the run early, to be raised once the running scrapers are done.
        self._fatal: BaseException | None = None

    async def run(self, home: Executor) -> Summary:
        """Plain callables run on `home`, but for the scrapers of several workers."""
        self._home = self._scrapers = home
        async with self._reporting("in initializer"):
            await self._call("initializer")
        if not self._summary.errors and not self._fatal:
            try:
                await self._rounds()
            finally:
                async with self._reporting("in on_finish"):
                    await self._call("on_finish")
        if self._fatal:
            raise self._fatal
        return self._summary

    async def _rounds(self) -> None:
        plan = self._plan = read(Plan, self._options)  # The initializer may have changed them.
        async with contextlib.AsyncExitStack() as stack:
            if plan.workers > 1:
                self._scrapers = stack.enter_context(Threads(plan.workers))
            if plan.dedup or plan.store:
                from spyweb.spyder.memory import open_memory  # SQLAlchemy is slow to import.

                opening = open_memory(read(Storage, self._options), plan)
                self._memory = await stack.enter_async_context(opening)
            for number in count(1):
                await self._round()
                if plan.is_last(number) or await self._clock.wait(self._stop, plan.interval or 0):
                    break

    async def _round(self) -> None:
        targets: list[Any] = []
        async with self._reporting("in indexer"):
            await self._index(targets)
        # The queue holds positions, so that a target can be any value.
        job = Job(
            "spyder",
            urls=[str(position) for position in range(len(targets))],
            workers=min(self._plan.workers, len(targets) or 1),
            stagger_ms=0,
            variance=round(self._plan.variance),
        )
        await run_round(Round("", job, ""), partial(self._cycle, targets), self._stop, self._clock)

    async def _index(self, targets: list[Any]) -> None:
        """What a generator gave before it failed is still scraped."""
        found = await self._call("indexer")
        if isinstance(found, AsyncIterable):
            async for target in found:
                targets.append(target)
        elif isinstance(found, Iterable) and not isinstance(found, str | bytes):
            await call(self._home, targets.extend, found)
        else:
            raise SpywebError(f"expected a list of URLs, but got {type(found).__name__}")

    async def _cycle(self, targets: list[Any], task: Task) -> CycleReport:
        target = targets[int(task.url)]
        self._summary.urls += 1
        async with self._reporting("in scraper for", target):
            found = await call(self._scrapers, self._functions["scraper"], self._options, target)
            if isinstance(found, Iterator | AsyncIterator):
                async for result in each(self._scrapers, found):
                    await self._hand_over(result, target)
                    if self._fatal:
                        break
            else:
                await self._hand_over(found, target)
        return CycleReport(task.job_id, task.url, 0.0)

    async def _hand_over(self, result: object, target: object) -> None:
        if result is None:
            return
        async with self._reporting("with the result of", target):
            if self._memory:
                known = await self._memory.hand_over(result, self._on_result)
                self._summary.known += known
            else:
                await self._on_result(result)

    async def _on_result(self, result: object) -> None:
        await self._call("on_result", result)
        self._summary.results += 1

    async def _call(self, name: str, *arguments: object) -> Any:
        return await call(self._home, self._functions[name], self._options, *arguments)

    @contextlib.asynccontextmanager
    async def _reporting(self, *doing: object) -> AsyncIterator[None]:
        """Nothing but a cancellation gets out, since a worker that died would stall the round."""
        try:
            try:
                yield
            except Exception as error:
                self._summary.errors += 1
                error.add_note(" ".join(map(str, doing)))
                await self._call("on_error", error)
        except BaseException as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._fatal = self._fatal or error
            self._stop.set()
