"""`dedup` and `store`."""

import asyncio
import datetime
import subprocess
import sys
from collections import namedtuple
from dataclasses import dataclass

import lxml.html
import pydantic
import pytest

import spyweb


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder.root)


def handled(*results, **options):
    got = []

    def give_up(o, error):
        raise error

    handlers = {"on_result": lambda o, result: got.append(result), "on_error": give_up}
    spyweb.run(indexer=lambda o: results, scraper=lambda o, result: result, **handlers | options)
    return got


def test_nothing_is_kept_unless_asked(folder):
    assert handled("a", "a") == ["a", "a"]
    assert list(folder.root.iterdir()) == []


def test_dedup_passes_each_result_once_for_each_name(folder):
    assert handled("a", "b", "a", dedup=True) == ["a", "b"]
    assert handled("b", "c", dedup=True) == ["c"]
    assert handled("b", dedup=True, name="Other") == ["b"]
    assert handled("b", dedup=True, database="elsewhere.db") == ["b"]
    assert folder.stored("spyder") == []


def test_store_keeps_records_and_still_passes_everything(folder):
    lamp = {"title": "Lamp", "price": 5, "tags": ["x"], "note": None}
    assert handled(lamp, "a", lamp, store=True, name="My Shop") == [lamp, "a", lamp]
    assert folder.stored("my_shop") == [
        {"title": "Lamp", "price": "5", "tags": '["x"]', "note": ""},
        {"value": "a"},
    ]


def test_a_list_is_cut_to_its_new_items_by_hash_fields():
    first, again, second = {"id": 1, "views": 1}, {"id": 1, "views": 2}, {"id": 2, "views": 1}
    options = {"dedup": True, "hash_fields": "id"}
    assert handled([first, again], [], **options) == [[first]]
    assert handled([again, second], [first], **options) == [[second]]


def test_one_item_in_any_form_is_known():
    @dataclass
    class Data:
        title: str
        day: datetime.date
        tags: set

    class Model(pydantic.BaseModel):
        title: str
        day: datetime.date
        tags: set

    day, tags = datetime.date(2026, 1, 2), list("abcdefgh")
    [title] = lxml.html.fromstring("<p>Lamp</p>").xpath("//p/text()")
    forms = [
        {"tags": tags, "day": "2026-01-02", "title": title},
        Data("Lamp", day, set(tags)),
        Model(title="Lamp", day=day, tags=tags),
        namedtuple("Row", "title day tags")("Lamp", day, tags),
    ]
    assert handled(*forms, dedup=True) == forms[:1]
    with pytest.raises(spyweb.SpywebError, match="cannot keep a value of type object"):
        handled({"page": object()}, dedup=True)


def test_workers_that_find_one_item_together_pass_it_once(folder):
    got = []

    async def slowly(o, result):
        await asyncio.sleep(0.01)
        got.append(result)

    handled(*"ab" * 20, on_result=slowly, dedup=True, store=True, workers=16)
    assert sorted(got) == ["a", "b"]
    assert len(folder.stored("spyder")) == 2


def test_a_result_whose_handler_failed_comes_again():
    summary = spyweb.run(
        indexer=lambda o: [1, 0, 1],
        scraper=lambda o, number: {"number": number},
        on_result=lambda o, result: 1 / result.pop("number"),
        dedup=True,
    )
    assert summary == spyweb.Summary(urls=3, results=1, known=1, errors=1)
    assert handled({"number": 1}, {"number": 0}, dedup=True) == [{"number": 0}]


def test_a_result_whose_process_died_comes_again(folder):
    folder.write(
        "spyder_config.py",
        """import os
dedup, fatal = True, ""
def indexer(o): return ["a", "b", "c"]
def scraper(o, url): return url
def on_result(o, result):
    if result == o.fatal: os.kill(os.getpid(), 9)
    print(result, flush=True)
""",
    )
    assert folder.spyweb("run", "--set", "fatal=b", expect=-9).stdout == "a\n"
    assert folder.spyweb("run").stdout == "b\nc\nFinished\n"


def test_the_records_are_served_and_exported(folder):
    monitor = folder.start()
    handled({"title": "Lamp"}, store=True)
    assert monitor.titles("spyder") == ["Lamp"]
    assert "Lamp" in folder.spyweb("export", "spyder").stdout


async def test_a_second_run_in_the_process_leaves_the_first_its_hold_on_the_database(folder):
    async def scraper(o, url):
        await spyweb.run_async(indexer=lambda o: [], scraper=print, store=True, name="other")
        # The last process to close a database removes its log, which the first run still writes.
        look = "import sqlite3; sqlite3.connect('data').execute('PRAGMA schema_version')"
        await asyncio.to_thread(subprocess.run, [sys.executable, "-c", look], check=True)
        return (folder.root / "data-wal").exists()

    await spyweb.run_async(indexer=lambda o: ["a"], scraper=scraper, store=True)
    assert folder.stored("spyder") == [{"value": "true"}]
