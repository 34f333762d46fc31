"""`spyweb serve ROLE`: one service, on NATS, until a signal stops it."""

import asyncio
import importlib
import logging
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

from spyweb.roles import Process
from spyweb_core import runtime
from spyweb_core.cluster.bus import DRAIN_SECONDS, Bus
from spyweb_core.cluster.connection import Connection
from spyweb_core.cluster.probes import answering_probes
from spyweb_core.errors import SpywebError
from spyweb_core.settings import Settings
from spyweb_core.tasks import background

log = logging.getLogger(__name__)


def serve(role: str, root: Path, settings: Settings) -> None:
    runtime.run(_serve(role, root, settings))


async def _serve(role: str, root: Path, settings: Settings) -> None:
    url, connection = settings.required_nats_url(), Connection()
    process = Process(role, root, settings, Bus(connection), runtime.stop_on_signals())
    give_up = asyncio.Event()
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(aclosing(connection))
        if settings.probe_port:
            await stack.enter_async_context(answering_probes(settings.probe_port, process.is_ready))
        async with background(_limit_the_drain(process, give_up), _end_if_closed(connection)):
            await runtime.unless_stopped(_connect_and_serve(process, url), give_up)
    log.info("Stopped")


async def _connect_and_serve(process: Process, url: str) -> None:
    role = importlib.import_module(f"spyweb.roles.{process.role}")
    await process.bus.connection.open(url, f"spyweb {process.role}")
    log.info("The %s is connected to NATS", process.role)
    async with process.bus.running():
        await role.serve(process)


async def _limit_the_drain(process: Process, give_up: asyncio.Event) -> None:
    await process.stop.wait()
    if process.serving.is_set():
        await asyncio.sleep(DRAIN_SECONDS)
    give_up.set()


async def _end_if_closed(connection: Connection) -> None:
    await connection.closed.wait()
    raise SpywebError(f"NATS closed the connection for good: {connection.client.last_error}")
