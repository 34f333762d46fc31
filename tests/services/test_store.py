import asyncio

import pytest

from spyweb_core.errors import StorageError
from spyweb_core.messages import Candidate, Commit, CycleReport
from tests.support.running import loaded
from tests.support.waiting import until


def commit_of(job_id, *titles):
    candidates = [Candidate(title, {"title": title}, []) for title in titles]
    return Commit(job_id, job_id, "round", "http://shop.test/", candidates, ["webhook"])


async def test_a_repeated_commit_gets_the_first_answer_even_after_a_restart(folder, link, clock):
    commit = commit_of("shop", "a", "a", "b")
    for _ in range(2):
        async with loaded(folder, link, clock) as monitor:
            repeats = [monitor.store.commit("op", commit) for _ in range(3)]
            assert await asyncio.gather(*repeats) == [[0, 2]] * 3
    assert folder.sql("SELECT count(*) FROM _spyweb_outbox") == [(1,)]


async def test_a_commit_that_fails_leaves_nothing_and_spares_its_batch(folder, link, clock):
    async with loaded(folder, link, clock) as monitor:
        folder.sql(
            """CREATE TRIGGER refuse BEFORE INSERT ON records WHEN new.job_id = 'bad'
               BEGIN SELECT RAISE(ABORT, 'refused'); END"""
        )
        good = asyncio.ensure_future(monitor.store.commit("1", commit_of("shop", "a")))
        with pytest.raises(StorageError, match="refused"):
            await asyncio.gather(monitor.store.commit("2", commit_of("bad", "b")))
        assert await good == [0]
    assert folder.sql("SELECT hash FROM seen") == [("a",)]


async def test_timestamps_rise_past_a_record_from_the_future(folder, link, clock):
    async with loaded(folder, link, clock) as monitor:
        folder.sql("""INSERT INTO records VALUES ('shop', 4e18, '{"fields": {"title": "a"}}')""")
        await monitor.store.commit("op", commit_of("shop", 'b"\\\0é', "c"))
    assert [fields["title"] for fields in folder.stored()] == ["a", 'b"\\\0é', "c"]


async def test_cycle_history_is_bounded_and_keeps_failures(folder, link, clock):
    async with loaded(folder, link, clock) as monitor:
        for number in range(250):
            report = CycleReport("shop", str(number), 0, error="bad" if number == 0 else None)
            await monitor.store.record_cycle(str(number), report)

        async def urls():
            return [int(cycle.url) for cycle in (await monitor.store.activity("shop")).cycles]

        await until(
            lambda: folder.sql("""SELECT 1 FROM _spyweb_cycles WHERE report LIKE '%"249"%'""")
        )
        assert await urls() == [*range(249, 149, -1), 0]


async def test_saved_replies_are_pruned(folder, link, clock):
    async with loaded(folder, link, clock) as monitor:
        await monitor.store.commit("old", commit_of("shop", "a"))
        clock.advance(3600)
        await monitor.store.commit("new", commit_of("shop", "b"))
    assert folder.sql("SELECT op FROM _spyweb_operations WHERE op IN ('old', 'new')") == [("new",)]
