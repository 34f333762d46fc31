from contextlib import asynccontextmanager

import pytest

from spyweb_core.errors import UnavailableError
from spyweb_core.messages import LEASE_SECONDS, Member
from spyweb_core.operations import new_op
from spyweb_core.protocols import Members
from spyweb_store.database import open_database
from spyweb_store.roster import Roster


@pytest.fixture
def started(tmp_path, link, clock):
    @asynccontextmanager
    async def start(**joining):
        async with open_database(tmp_path / "data", clock) as database:
            roster = Roster(database, clock.now)
            await roster.load()
            members = link(Members, roster)
            for member_id, role in joining.items():
                await members.join(new_op(), Member(role, member_id, "host"))
            yield roster, members

    return start


async def test_jobs_spread_stay_put_and_move_when_their_owner_leaves(started):
    async with started(a="hookrunner", b="hookrunner", f="fetcher") as (_, members):
        assert [await members.owner_of(new_op(), job) for job in "xyxy"] == list("abab")
        await members.leave(new_op(), "a")
        assert await members.owner_of(new_op(), "x") == "b"
        await members.leave(new_op(), "b")
        assert await members.owner_of(new_op(), "x") is None


async def test_a_job_moves_only_after_its_old_owners_last_write(started, clock):
    async with started(a="hookrunner") as (roster, members):
        await members.owner_of(new_op(), "x")
        with roster.writing_as("a"):
            clock.advance(LEASE_SECONDS)
            await members.join(new_op(), Member("hookrunner", "b", "host"))
            assert await members.owner_of(new_op(), "x") == "a"
        assert not await members.renew("a", 0, 0)
        with pytest.raises(UnavailableError, match="lease has run out"), roster.writing_as("a"):
            pass
        assert await members.owner_of(new_op(), "x") == "b"


async def test_one_scheduler_leads_and_a_restart_gives_it_a_fresh_term(started, clock):
    async with started(a="scheduler", b="scheduler") as (_, members):
        assert [await members.lead(new_op(), each) for each in "aba"] == [True, False, True]
    clock.advance(3600)
    async with started() as (_, members):
        clock.advance(LEASE_SECONDS - 1)
        assert await members.renew("b", 0, 0)
        assert not await members.lead(new_op(), "b")
        clock.advance(1)
        assert await members.lead(new_op(), "b")
