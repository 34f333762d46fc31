"""`spyweb serve store`."""

import contextlib
from collections.abc import Callable
from contextlib import AsyncExitStack

from spyweb.roles import Process
from spyweb_core import rpc
from spyweb_core.archive import Archive
from spyweb_core.clock import Clock
from spyweb_core.cluster.bus import Answer
from spyweb_core.cluster.remote import Remote, subject_of
from spyweb_core.errors import SpywebError, UnavailableError
from spyweb_core.protocols import Members
from spyweb_core.tasks import background
from spyweb_store.roster import Roster
from spyweb_store.services import open_store


async def serve(process: Process) -> None:
    clock = Clock()
    async with AsyncExitStack() as stack:
        path = process.settings.data_path(process.root)
        local = await stack.enter_async_context(open_store(process.root, path, clock))
        await _refuse_a_second_store(process)
        store, roster = local.store, Roster(local.database)
        await store.load()
        await roster.load()
        for protocol, service in {Members: roster, **local.by_protocol}.items():
            answer = _fenced(protocol, service, roster)
            await stack.enter_async_context(process.bus.serving(subject_of(protocol), answer))
        indexing = local.by_protocol[Archive].keep_indexed()
        async with background(store.reload_on_edits(), indexing, process.stay_listed()):
            await process.stop.wait()


async def _refuse_a_second_store(process: Process) -> None:
    with contextlib.suppress(UnavailableError):
        await Remote(process.bus, patience=0).client(Members).members()
        raise SpywebError("another store already serves this NATS; a cluster has only one")


def _fenced(protocol: Callable[..., object], service: object, roster: Roster) -> Answer:
    answer, writes = rpc.serve(protocol, service), rpc.writes_of(protocol)

    async def answer_if_owner(method: str, body: bytes, caller: str) -> bytes:
        if not caller or method not in writes:
            return await answer(method, body)
        try:
            with roster.writing_as(caller):
                return await answer(method, body)
        except UnavailableError as error:
            return rpc.failure(error)

    return answer_if_owner
