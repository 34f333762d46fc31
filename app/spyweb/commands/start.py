"""`spyweb start`: all the services in one process, until a signal stops them."""

import asyncio
import dataclasses
import logging
import socket
from pathlib import Path

from spyweb.link import Link
from spyweb.wiring import Monitor, one_process
from spyweb_core import runtime
from spyweb_core.archive import Archive
from spyweb_core.channels import unheard_warning
from spyweb_core.clock import Clock
from spyweb_core.messages import JobEntry
from spyweb_core.settings import Settings
from spyweb_core.tasks import background

log = logging.getLogger(__name__)


def start(root: Path, settings: Settings, link: Link) -> None:
    listener = None
    if settings.serve_gateway:
        from spyweb_api.service import listen

        listener = listen(settings)
        settings = dataclasses.replace(settings, port=listener.getsockname()[1])
    runtime.run(_serve(root, settings, link, listener))


async def _serve(
    root: Path, settings: Settings, link: Link, listener: socket.socket | None
) -> None:
    stop = runtime.stop_on_signals()
    async with one_process(root, settings, link, Clock()) as monitor:
        if not await runtime.unless_stopped(monitor.load(), stop):
            return
        _log_loaded(await monitor.store.jobs())
        async with background(
            monitor.local_store.reload_on_edits(),
            monitor.local_hookrunner.drop_unwanted_vms(),
            monitor.local_services.by_protocol[Archive].keep_indexed(),
        ):
            serving = [_serve_gateway(monitor, settings, listener, stop)] if listener else []
            await asyncio.gather(monitor.scheduler.serve(stop), *serving)
    log.info("Stopped")


def _log_loaded(entries: list[JobEntry]) -> None:
    log.info("Loaded %d job(s)", len(entries))
    if warning := unheard_warning(entries):
        log.warning("%s", warning)


async def _serve_gateway(
    monitor: Monitor, settings: Settings, listener: socket.socket, stop: asyncio.Event
) -> None:
    # Imported only when it is served, since FastAPI is much of the time and memory of a start.
    from spyweb_api.backend import Backend
    from spyweb_api.service import Gateway

    backend = Backend.in_one_process(monitor.connect, monitor.hookrunner, monitor.fetcher)
    await Gateway(backend, settings).serve(listener, stop)
