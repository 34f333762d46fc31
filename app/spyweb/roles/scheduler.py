"""`spyweb serve scheduler`."""

import asyncio
import logging

from spyweb.roles import Process
from spyweb_core import runtime
from spyweb_core.clock import Clock
from spyweb_core.cluster.membership import Membership
from spyweb_core.cluster.remote import Remote
from spyweb_core.errors import HookError, SpywebError
from spyweb_core.modules import STARTUP_FILE
from spyweb_core.operations import new_op
from spyweb_core.protocols import Files, HookRunner, Members, Store
from spyweb_core.tasks import background, first_of
from spyweb_scheduler.routing import HookRunners, fetchers
from spyweb_scheduler.service import Scheduler

log = logging.getLogger(__name__)

_ASK_EVERY_SECONDS = 0.5


async def serve(process: Process) -> None:
    while not process.stop.is_set():
        await _serve_one_term(process, process.membership())
        process.serving.clear()


async def _serve_one_term(process: Process, membership: Membership) -> None:
    remote, over = Remote(process.bus, standing=membership), asyncio.Event()
    hookrunners = HookRunners(remote)

    async def end_term() -> None:
        await first_of(process.stop, membership.lost)
        over.set()

    async with membership.held(), background(end_term()):
        process.serving.set()
        if await runtime.unless_stopped(_take_the_lead(remote, membership, hookrunners), over):
            scheduler = Scheduler(remote.client(Store), fetchers(remote), hookrunners, Clock())
            await runtime.unless_stopped(scheduler.serve(process.stop), membership.lost)


async def _take_the_lead(remote: Remote, membership: Membership, hookrunners: HookRunner) -> None:
    while True:
        try:
            if await remote.client(Members).lead(new_op(), membership.id):
                if await remote.client(Files).read_scripts("", [STARTUP_FILE]):
                    await hookrunners.run_startup()
                log.info("This scheduler leads")
                return
        except HookError:
            raise
        except SpywebError as error:
            log.warning("Waiting: %s", error)
        await asyncio.sleep(_ASK_EVERY_SECONDS)
