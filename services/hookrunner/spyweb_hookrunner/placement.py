"""Which Lua process each job lives in. They start on demand, and end with their last job."""

import contextlib
import os
from collections.abc import Callable

from spyweb_core.errors import UnavailableError
from spyweb_hookrunner.process import LuaProcess

MAX_SHARED_PROCESSES = 4
# A process costs as much memory as some 150 idle VMs, so a small project gets only one.
JOBS_WORTH_A_PROCESS = 8


class Placement:
    def __init__(self, new_process: Callable[[], LuaProcess]) -> None:
        self._new_process = new_process
        self._by_job: dict[str, LuaProcess] = {}
        self._shared: list[LuaProcess] = []
        # Jobs that have cost a process its life, and get one of their own from then on.
        self._isolated: set[str] = set()

    def process_of(self, job_id: str) -> LuaProcess:
        process = self._by_job.get(job_id)
        if process is None or not process.alive:
            process = self._new_process() if job_id in self._isolated else self._least_used()
            process.jobs.add(job_id)
            self._by_job[job_id] = process
        return process

    def isolate(self, job_id: str) -> None:
        self._isolated.add(job_id)

    async def remove(self, job_id: str) -> None:
        self._isolated.discard(job_id)
        if (process := self._by_job.pop(job_id, None)) is None:
            return
        process.jobs.remove(job_id)
        if not process.jobs:
            self._shared = [each for each in self._shared if each is not process]
            await process.aclose()
        elif process.alive:
            with contextlib.suppress(UnavailableError):
                async with process.lane() as lane:
                    await lane.unload(job_id)

    async def aclose(self) -> None:
        for process in set(self._by_job.values()):
            await process.aclose()

    def _least_used(self) -> LuaProcess:
        self._shared = [process for process in self._shared if process.alive]
        has_room = len(self._shared) < min(os.cpu_count() or 1, MAX_SHARED_PROCESSES)
        if has_room and all(len(each.jobs) >= JOBS_WORTH_A_PROCESS for each in self._shared):
            self._shared.append(self._new_process())
        return min(self._shared, key=lambda process: len(process.jobs))
