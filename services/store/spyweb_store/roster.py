"""The Members Protocol: leases on the store's clock, and the fence that enforces them.

What a member owns passes to another only once its lease has run out and its last write has
landed, so two owners' writes never mix.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from spyweb_core.errors import UnavailableError
from spyweb_core.messages import LEASE_SECONDS, Member
from spyweb_core.operations import new_op
from spyweb_store.database import Database
from spyweb_store.tables import members

_LEADER = "scheduler"


@dataclass
class _Seat:
    member: Member
    expires_at: float
    open_writes: int = 0


class Roster:
    def __init__(self, database: Database, now: Callable[[], float] = time.monotonic) -> None:
        self._database = database
        self._writer = database.writer
        self._now = now
        self._seats: dict[str, _Seat] = {}
        self._holders: dict[str, str] = {}
        self._deciding = asyncio.Lock()

    async def load(self) -> None:
        """Nobody could renew while the store was down, so everyone gets a fresh term."""
        known, self._holders = await self._database.read(members.everyone)
        self._seats = {each.id: _Seat(each, self._now() + LEASE_SECONDS) for each in known}

    @contextmanager
    def writing_as(self, member_id: str) -> Iterator[None]:
        if not self._is_live(member_id):
            raise UnavailableError("the write was refused: its sender's lease has run out")
        seat = self._seats[member_id]
        seat.open_writes += 1
        try:
            yield
        finally:
            seat.open_writes -= 1

    async def join(self, op: str, member: Member) -> None:
        async with self._deciding:
            await self._remove_expired()
            await self._writer.write(op, members.add, member)
            self._seats[member.id] = _Seat(member, self._now() + LEASE_SECONDS)

    async def renew(self, member_id: str, done: int, browsers: int = 0) -> bool:
        if not self._is_live(member_id):
            return False
        seat = self._seats[member_id]
        seat.expires_at = self._now() + LEASE_SECONDS
        seat.member.done, seat.member.browsers = done, browsers
        return True

    async def leave(self, op: str, member_id: str) -> None:
        if seat := self._seats.get(member_id):
            seat.expires_at = float("-inf")
        async with self._deciding:
            await self._remove_expired()

    async def lead(self, op: str, member_id: str) -> bool:
        return await self._holder_of(_LEADER, lambda: [member_id]) == member_id

    async def owner_of(self, op: str, job_id: str) -> str | None:
        return await self._holder_of(f"job:{job_id}", self._hookrunners_by_load)

    async def members(self) -> list[Member]:
        live = [seat.member for seat in self._seats.values() if self._is_live(seat.member.id)]
        leader = self._holders.get(_LEADER)
        return [replace(each, active=each.role != _LEADER or each.id == leader) for each in live]

    def _is_live(self, member_id: str) -> bool:
        return member_id in self._seats and self._now() < self._seats[member_id].expires_at

    def _hookrunners_by_load(self) -> list[str]:
        load = Counter(self._holders.values())
        ids = [each for each, seat in self._seats.items() if seat.member.role == "hookrunner"]
        return sorted(ids, key=load.__getitem__)

    async def _holder_of(self, name: str, candidates: Callable[[], list[str]]) -> str | None:
        """Gives a free lease to the first candidate that is live."""
        async with self._deciding:
            await self._remove_expired()
            if name not in self._holders and (
                chosen := next(filter(self._is_live, candidates()), None)
            ):
                await self._writer.write(new_op(), members.grant, name, chosen)
                self._holders[name] = chosen
            return self._holders.get(name)

    async def _remove_expired(self) -> None:
        for member_id, seat in list(self._seats.items()):
            if not self._is_live(member_id) and not seat.open_writes:
                await self._writer.write(new_op(), members.remove, member_id)
                del self._seats[member_id]
                self._holders = {name: by for name, by in self._holders.items() if by != member_id}
