"""`spyweb serve hookrunner`."""

from contextlib import aclosing

from spyweb.roles import Process
from spyweb_core.clock import Clock
from spyweb_core.cluster import browser_routes
from spyweb_core.cluster.membership import Membership
from spyweb_core.cluster.remote import Remote, serving
from spyweb_core.extract.pool import ExtractorPool
from spyweb_core.protocols import Endpoints, Fetcher, Files, HookRunner, Store, UserData
from spyweb_core.tasks import background, first_of
from spyweb_hookrunner.outside import Outside
from spyweb_hookrunner.service import LuaHookRunner


async def serve(process: Process) -> None:
    while not process.stop.is_set():
        await _serve_one_term(process, process.membership())
        process.serving.clear()


async def _serve_one_term(process: Process, membership: Membership) -> None:
    """Every VM dies with the lease under which it was made."""
    bus, remote = process.bus, Remote(process.bus, standing=membership)
    clients = remote.client(UserData), remote.client(Files), remote.client(Fetcher)
    outside = Outside(*clients, browser_routes.browsers(remote, membership.id))
    parsers = ExtractorPool(process.settings)
    local = LuaHookRunner(
        remote.client(Store), outside, parsers.answer, process.settings.port, Clock()
    )
    hookrunner: HookRunner = local
    endpoints: Endpoints = local
    membership.count_done = lambda: local.rounds_done
    async with (
        membership.held(),
        aclosing(parsers),
        aclosing(local),
        serving(bus, HookRunner, hookrunner, membership.id),
        serving(bus, HookRunner, hookrunner),
        serving(bus, Endpoints, endpoints),
        background(local.drop_unwanted_vms()),
    ):
        process.serving.set()
        await first_of(process.stop, membership.lost)
        local.stop_all_rounds()
        if membership.lost.is_set():
            await local.aclose()
