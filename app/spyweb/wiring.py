"""Builds the services in one process and joins them. No logic lives here."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from spyweb.link import Link
from spyweb_core.browsers import Browsers
from spyweb_core.clock import Clock
from spyweb_core.protocols import Fetcher, Files, HookRunner, Store, UserData
from spyweb_core.rpc import Connect
from spyweb_core.settings import Settings
from spyweb_fetcher.service import HttpFetcher
from spyweb_hookrunner.outside import Outside
from spyweb_hookrunner.service import LuaHookRunner
from spyweb_scheduler.service import Scheduler
from spyweb_store.service import SqlStore
from spyweb_store.services import StoreServices, open_store


@dataclass
class Monitor:
    store: Store
    files: Files
    hookrunner: HookRunner
    scheduler: Scheduler
    local_store: SqlStore
    local_hookrunner: LuaHookRunner
    fetcher: Fetcher
    # Reaches each of the store's Protocols.
    connect: Connect
    local_services: StoreServices

    async def load(self) -> None:
        await self.hookrunner.run_startup()
        await self.local_store.load()


@asynccontextmanager
async def one_process(
    root: Path, settings: Settings, link: Link, clock: Clock
) -> AsyncIterator[Monitor]:
    async with AsyncExitStack() as stack:
        local = await stack.enter_async_context(open_store(root, settings.data_path(root), clock))
        local.store.catalog.overrides = settings.overrides
        connect = _connections(local, link)
        store, files, local_store = connect(Store), connect(Files), local.store
        http = await stack.enter_async_context(aclosing(HttpFetcher(connect, settings)))
        outside = _outside(connect, link, http)
        lua = LuaHookRunner(store, outside, http.parsers.answer, settings.port, clock)
        hookrunner: HookRunner = link(HookRunner, await stack.enter_async_context(aclosing(lua)))
        scheduler = Scheduler(store, outside.fetcher, hookrunner, clock)
        yield Monitor(
            store, files, hookrunner, scheduler, local_store, lua, outside.fetcher, connect, local
        )


@asynccontextmanager
async def workbench(
    root: Path, data: Path, settings: Settings, link: Link
) -> AsyncIterator[tuple[Store, Outside]]:
    """What `debug` and `test` run scripts against. It works beside a running monitor."""
    async with open_store(root, data, Clock(), own=False) as local:
        connect = _connections(local, link)
        async with aclosing(HttpFetcher(connect, settings)) as fetcher:
            yield connect(Store), _outside(connect, link, fetcher)


def _outside(connect: Connect, link: Link, fetcher: HttpFetcher) -> Outside:
    browsers = link(Browsers, fetcher.browsers)
    return Outside(connect(UserData), connect(Files), link(Fetcher, fetcher), browsers)


def _connections(local: StoreServices, link: Link) -> Connect:
    linked = {protocol: link(protocol, each) for protocol, each in local.by_protocol.items()}
    return lambda protocol: linked[protocol]
