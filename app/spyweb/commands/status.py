"""`spyweb status`: the live services of a cluster, its backlog and each job's health."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing

import msgspec

from spyweb_core import runtime
from spyweb_core.cluster.bus import Bus
from spyweb_core.cluster.connection import Connection
from spyweb_core.cluster.remote import Remote
from spyweb_core.cluster.work_queue import WorkQueue
from spyweb_core.errors import SpywebError
from spyweb_core.logs import printable
from spyweb_core.messages import ROLES, JobStatus, Member
from spyweb_core.protocols import Members, Store
from spyweb_core.settings import Settings

_PATIENCE_SECONDS = 3.0


class _Overview(msgspec.Struct):
    services: list[Member]
    backlog: int
    jobs: list[JobStatus]
    storage_error: str | None


def status(settings: Settings, *, as_json: bool) -> None:
    overview = runtime.run(_ask(settings.required_nats_url()))
    print(
        msgspec.json.encode(overview).decode()
        if as_json
        else printable("\n".join(_lines(overview)))
    )


async def _ask(url: str) -> _Overview:
    async with aclosing(Connection()) as connection:
        try:
            await asyncio.wait_for(connection.open(url, "spyweb status"), _PATIENCE_SECONDS)
        except TimeoutError:
            cause = connection.client.last_error or "no answer"
            raise SpywebError(f"cannot connect to SPYWEB_NATS_URL: {cause}") from None
        async with Bus(connection).running() as bus:
            remote = Remote(bus, _PATIENCE_SECONDS)
            members, jobs = (
                await remote.client(Members).members(),
                await remote.client(Store).status(),
            )
            return _Overview(members, await WorkQueue(bus).backlog(), jobs.jobs, jobs.storage_error)


def _lines(overview: _Overview) -> Iterator[str]:
    yield "Services"
    for role in ROLES:
        members = [member for member in overview.services if member.role == role]
        yield from (f"  {role:<11} {_describe(member)}" for member in members)
        if not members:
            yield f"  {role:<11} none is running"
    yield f"Backlog: {overview.backlog} cycle(s)"
    if overview.storage_error:
        yield f"Storage: {overview.storage_error}"
    yield "Jobs"
    for job in overview.jobs:
        yield f"  {job.health:<11} {job.name}{' (running)' * job.running}"
        yield from (f"  {'':<11}   {problem}" for problem in job.problems)


def _describe(member: Member) -> str:
    work = {
        "fetcher": f", {member.done} cycle(s) done, {member.browsers} browser(s)",
        "hookrunner": f", {member.done} round(s) done",
    }
    detail = work.get(member.role, "") if member.active else ", standing by"
    return f"{member.id[-6:]} on {member.host}{detail}"
