"""The services in the test's own process, on a clock that the test moves."""

import asyncio
from contextlib import asynccontextmanager

from spyweb.wiring import one_process
from spyweb_core.settings import Settings


@asynccontextmanager
async def loaded(project, link, clock):
    async with one_process(project.root, Settings(), link, clock) as monitor:
        await monitor.load()
        yield monitor


@asynccontextmanager
async def scheduled(project, link, clock):
    stop = asyncio.Event()
    async with loaded(project, link, clock) as monitor:
        serving = asyncio.create_task(monitor.scheduler.serve(stop))
        try:
            yield monitor
        finally:
            stop.set()
            await serving
