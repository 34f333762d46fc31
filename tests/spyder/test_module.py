"""`spyweb.run`, called from Python."""

import asyncio
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import spyweb
from spyweb.spyder.runner import Callables, Runner
from spyweb_core.clock import Clock


def two_urls(o):
    return ["a", "b"]


def echo(o, url):
    return url


def as_async(function):
    async def wrapped(*arguments):
        await asyncio.sleep(0)
        return function(*arguments)

    return wrapped


def fail(o, *rest):
    raise ValueError("broken")


def run(**given):
    """Returns the results and the errors."""
    results, errors = [], []
    handlers = {
        "on_result": lambda o, result: results.append(result),
        "on_error": lambda o, error: errors.append(error),
    }
    spyweb.run(**{"indexer": two_urls, "scraper": echo, **handlers, **given})
    return results, errors


FORMS = {
    "plain": lambda function: function,
    "async": as_async,
    "returning an awaitable": lambda function: lambda *given: as_async(function)(*given),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("entry", ["run", "run_async"])
def test_each_callable_is_called_in_turn_with_the_shared_options(form, entry):
    calls = []

    def scraper(o, url):
        o.calls.append(f"scrape {url} with {o['token']} on {o.site}")
        return {"page": int(url)}

    functions = {
        "initializer": lambda o: o.update(token="t") or o.calls.append("initialize"),
        "indexer": lambda o: o.calls.append("index") or ["1", "x", "2"],
        "scraper": scraper,
        "on_result": lambda o, result: o.calls.append(result),
        "on_error": lambda o, error: o.calls.append((type(error), error.__notes__)),
        "on_finish": lambda o: o.calls.append("finish"),
    }
    given = {name: FORMS[form](function) for name, function in functions.items()}
    summary = getattr(spyweb, entry)(**given, calls=calls, site="s")
    summary = summary if entry == "run" else asyncio.run(summary)
    assert calls == [
        *("initialize", "index"),
        *("scrape 1 with t on s", {"page": 1}),
        *("scrape x with t on s", (ValueError, ["in scraper for x"])),
        *("scrape 2 with t on s", {"page": 2}),
        "finish",
    ]
    assert summary == spyweb.Summary(urls=3, results=2, errors=1)


def test_the_defaults_print_results_errors_and_finished(capsys):
    spyweb.run(indexer=lambda o: [1, 0], scraper=lambda o, number: {"title": 2 // number})
    output = capsys.readouterr()
    assert output.out == "{'title': 2}\nFinished\n"
    assert output.err.startswith("Error: ZeroDivisionError: ")
    assert ", at test_module.py:" in output.err
    assert output.err.endswith(", in scraper for 0\n")


@pytest.mark.parametrize(
    ("failing", "results", "errors", "finishes"),
    [
        ("initializer", [], 1, False),
        ("indexer", [], 1, True),
        ("scraper", [], 2, True),
        ("on_result", [], 2, True),
        ("on_finish", ["a", "b"], 1, False),
    ],
)
def test_what_any_callable_raises_goes_to_on_error(failing, results, errors, finishes):
    finished = []
    got = run(**{"on_finish": finished.append, failing: fail})
    assert (got[0], [str(error) for error in got[1]]) == (results, ["broken"] * errors)
    assert bool(finished) == finishes


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", [LookupError, SystemExit, KeyboardInterrupt])
def test_raising_from_on_error_ends_the_run(kind, form, workers):
    def give_up(o, error):
        raise kind

    scraped, finished = [], []
    with pytest.raises(kind):
        run(
            indexer=lambda o: range(50),
            scraper=lambda o, url: scraped.append(url) or fail(o),
            on_error=FORMS[form](give_up),
            on_finish=finished.append,
            workers=workers,
        )
    assert len(scraped) <= workers
    assert len(finished) == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_odd_exceptions_do_not_stall_a_round(workers):
    _, errors = run(scraper=lambda o, url: next(iter([])), workers=workers)
    assert [type(error.__cause__) for error in errors] == [StopIteration] * 2

    async def cancelled(o, url):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        run(scraper=cancelled, workers=workers)


def test_generators_give_several_and_none_gives_nothing():
    def indexer(o):
        yield from ("a", "skip", "a")
        raise ValueError("page 2")

    def scraper(o, url):
        yield None if url == "skip" else f"{url}1"
        yield [url]

    async def async_indexer(o):
        for url in indexer(o):
            yield url

    async def async_scraper(o, url):
        for result in scraper(o, url):
            yield result

    for pair in ((indexer, scraper), (async_indexer, async_scraper)):
        results, [error] = run(indexer=pair[0], scraper=pair[1])
        assert (results, str(error)) == (["a1", ["a"], ["skip"], "a1", ["a"]], "page 2")
    assert run(indexer=lambda o: []) == ([], [])


@pytest.mark.parametrize("found", [None, "http://one.example/"])
def test_an_indexer_must_give_a_list(found):
    _, [error] = run(indexer=lambda o: found)
    assert f"expected a list of URLs, but got {type(found).__name__}" in str(error)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"variance": -1}, "'variance' is wrong"),
        ({"workers": "4"}, "'workers' is wrong: Expected int, got str"),
        ({"dedup": True, "database": 5}, "'database' is wrong"),
        ({"dedup": True, "database": "."}, "is a folder"),
        ({"scraper": None}, "scraper must be a function"),
        ({"onResult": print}, "name it 'on_result'"),
    ],
)
def test_a_wrong_argument_is_named(given, message):
    with pytest.raises(spyweb.SpywebError, match=message):
        run(**given)


def test_an_option_may_have_the_name_of_a_dicts_method_or_of_an_unused_setting():
    items = []
    run(on_result=lambda o, result: o.items.append(result), items=items, database=object())
    assert items == ["a", "b"]


class CountingClock(Clock):
    def __init__(self):
        self.waits = []

    async def wait(self, event, seconds):
        self.waits.append(seconds)
        return event.is_set()


async def waits_of(indexer, **options):
    clock = CountingClock()
    callables = Callables(options.pop("initializer", None), indexer, echo, echo, None, None)
    with ThreadPoolExecutor(1) as home:
        await Runner(callables, spyweb.Options(options), clock).run(home)
    return clock.waits


async def test_variance_is_a_random_delay_between_scrapes():
    waits = await waits_of(lambda o: range(200), variance=5000)
    assert len(set(waits)) == 199
    assert 0 <= min(waits) < 1 < 4 < max(waits) <= 5
    assert await waits_of(lambda o: range(200)) == []


async def test_the_indexer_runs_each_round_and_the_initializer_once():
    calls = []
    waits = await waits_of(
        lambda o: calls.append("index") or ["a"],
        initializer=lambda o: calls.append("initialize"),
        interval=60,
        rounds=3,
    )
    assert (calls, waits) == (["initialize", "index", "index", "index"], [60, 60])


def test_plain_scrapers_run_side_by_side_and_the_rest_in_the_callers_thread():
    together, database = threading.Barrier(40, timeout=30), sqlite3.connect(":memory:")
    _, errors = run(
        initializer=lambda o: database.execute("CREATE TABLE results (place)"),
        indexer=lambda o: range(40),
        scraper=lambda o, url: together.wait(),
        on_result=lambda o, place: database.execute("INSERT INTO results VALUES (?)", [place]),
        workers=40,
    )
    assert errors == []
    assert database.execute("SELECT count(DISTINCT place) FROM results").fetchone() == (40,)


def test_no_more_than_workers_run_at_once():
    running, most = set(), []

    async def scraper(o, url):
        running.add(url)
        await asyncio.sleep(0)
        most.append(len(running))
        running.remove(url)

    run(indexer=lambda o: range(30), scraper=scraper, workers=3)
    assert max(most) == 3


@pytest.mark.parametrize("form", FORMS)
async def test_run_works_inside_a_running_loop(form):
    wrap = FORMS[form]
    assert spyweb.run(indexer=wrap(two_urls), scraper=wrap(echo)).results == 2


async def test_run_async_leaves_the_loop_free_and_can_be_cancelled():
    started, release, finished = threading.Event(), threading.Event(), []
    running = asyncio.create_task(
        spyweb.run_async(
            indexer=two_urls,
            scraper=lambda o, url: started.set() or release.wait(30),
            on_finish=finished.append,
        )
    )
    await asyncio.to_thread(started.wait)
    running.cancel()
    release.set()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert len(finished) == 1


def test_importing_is_cheap_and_running_needs_no_service():
    script = """if True:
        import sys, spyweb
        assert [name for name in sys.modules if name.startswith("spyweb")] == ["spyweb"]
        spyweb.run(indexer=lambda o: [1], scraper=lambda o, url: url)
        assert not {"sqlalchemy", "aiohttp", "typer", "lupa"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
