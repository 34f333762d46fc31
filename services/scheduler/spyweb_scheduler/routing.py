"""In a cluster: which process gets each call that the scheduler makes."""

import asyncio
import contextlib
import time

from spyweb_core import rpc
from spyweb_core.cluster.connection import NoAnswerError
from spyweb_core.cluster.remote import RETRY_SECONDS, Remote, subject_of
from spyweb_core.cluster.work_queue import WorkQueue
from spyweb_core.errors import UnavailableError
from spyweb_core.messages import EndpointRequest, EndpointResponse, Round, RoundSummary
from spyweb_core.operations import new_op
from spyweb_core.protocols import Fetcher, HookRunner, Members

NO_HOOKRUNNER_SECONDS = 30.0


def fetchers(remote: Remote) -> Fetcher:
    """Cycles go through the work queue, and other calls to any fetcher."""
    queue, direct = WorkQueue(remote.bus), remote.transport(Fetcher)

    async def transport(method: str, body: bytes) -> bytes:
        return await (queue.submit if method == "run_cycle" else direct)(method, body)

    return rpc.client(Fetcher, transport)


class _OwnerChangedError(Exception):
    pass


class HookRunners:
    """Sends each round to the hookrunner that has the job's VM, and never to a second one."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._members = remote.client(Members)
        self._any = remote.client(HookRunner)
        self._by_round: dict[str, HookRunner] = {}

    async def run_startup(self) -> None:
        await self._any.run_startup()

    async def handle(self, request: EndpointRequest) -> EndpointResponse:
        return await self._any.handle(request)

    async def run_round(self, round_: Round) -> RoundSummary:
        owner = self._by_round[round_.id] = await self._owner_of(round_.job.id)
        try:
            return await owner.run_round(round_)
        except _OwnerChangedError:
            return RoundSummary(complete=False)
        finally:
            del self._by_round[round_.id]

    async def stop_round(self, round_id: str) -> None:
        if owner := self._by_round.get(round_id):
            with contextlib.suppress(_OwnerChangedError):
                await owner.stop_round(round_id)

    async def _owner_of(self, job_id: str) -> HookRunner:
        deadline = time.monotonic() + NO_HOOKRUNNER_SECONDS
        while (member := await self._members.owner_of(new_op(), job_id)) is None:
            if time.monotonic() > deadline:
                raise UnavailableError("no hookrunner is running")
            await asyncio.sleep(RETRY_SECONDS)

        async def transport(method: str, body: bytes) -> bytes:
            # Asking the same owner again is safe, since it knows a round by its id.
            while True:
                with contextlib.suppress(NoAnswerError):
                    return await self._remote.attempt(subject_of(HookRunner, member), method, body)
                await asyncio.sleep(RETRY_SECONDS)
                if await self._members.owner_of(new_op(), job_id) != member:
                    raise _OwnerChangedError

        return rpc.client(HookRunner, transport)
