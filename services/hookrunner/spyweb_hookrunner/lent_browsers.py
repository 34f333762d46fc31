"""The browsers of one Lua process, which are closed when it ends, however it ends."""

import asyncio

from spyweb_core.browsers import Browsers, Launch, Opened
from spyweb_core.tasks import Tasks

_OPENING_SECONDS = 5.0


class LentBrowsers:
    def __init__(self, browsers: Browsers) -> None:
        self._browsers = browsers
        self._handles: set[str] = set()
        self._opening = Tasks()

    def __getattr__(self, name: str) -> object:
        return getattr(self._browsers, name)

    async def open(self, launch: Launch) -> Opened | None:
        opened: Opened | None = await asyncio.shield(self._opening.start(self._open(launch)))
        return opened

    async def close(self, handle: str) -> None:
        await self._browsers.close(handle)
        self._handles.discard(handle)

    async def close_all(self) -> None:
        await self._opening.finish(_OPENING_SECONDS)
        await asyncio.gather(*map(self.close, list(self._handles)), return_exceptions=True)

    async def _open(self, launch: Launch) -> Opened | None:
        if opened := await self._browsers.open(launch):
            self._handles.add(opened.handle)
        return opened
