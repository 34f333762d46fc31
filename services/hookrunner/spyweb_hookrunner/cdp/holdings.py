"""What one script has open. What it can no longer reach is closed for it."""

import asyncio
import contextlib
import gc
from collections.abc import Callable

from spyweb_core.browsers import PROFILE_IN_USE, BrowserError
from spyweb_core.errors import SpywebError
from spyweb_hookrunner.cdp.browser import Browser, Context
from spyweb_hookrunner.cdp.page import Page

Thing = Browser | Context | Page


class Holdings:
    def __init__(self) -> None:
        # By the number that glue/cdp.lua gave each.
        self.things: dict[int, Thing] = {}
        self.reachable: Callable[[], set[int]] = set
        # The VM that this one is about to replace, which may still have the profile.
        self.predecessor: Holdings | None = None

    @property
    def browsers(self) -> list[Browser]:
        return [
            each for each in self.things.values() if isinstance(each, Browser) and not each.closed
        ]

    async def start(self, number: int, browser: Browser) -> Browser:
        """Returns a browser that was kept alive, if it can stand for this one."""
        if self.predecessor:
            await self.predecessor.close_all()
        if self._rival_of(browser):
            await self.sweep(thorough=True)
        if rival := self._rival_of(browser):
            if any(self.things.get(each) is rival for each in self.reachable()):
                raise BrowserError(f"{PROFILE_IN_USE} of this script; close that, or share it")
            self.things = {key: each for key, each in self.things.items() if each is not rival}
            if rival.launch == browser.launch:
                rival.keep_alive, self.things[number] = browser.keep_alive, rival
                await rival.revive()
                return rival
            await rival.close()
        self.things[number] = browser
        try:
            # If the hook is abandoned, the browser still has to be known, to be closed.
            await asyncio.shield(browser.start())
        except BaseException:
            await browser.close()
            raise
        return browser

    async def sweep(self, *, thorough: bool = False) -> None:
        if not self.things:
            return
        if thorough:
            gc.collect()  # Python may still hold the `ctx` of a cycle that has ended.
        reachable = self.reachable()
        lost = {
            number: thing
            for number, thing in self.things.items()
            if number not in reachable and not _is_kept_alive(thing)
        }
        await self._close(lost)

    async def end_round(self) -> None:
        await self.sweep(thorough=bool(self.browsers))
        for browser in self.browsers:
            with contextlib.suppress(SpywebError):
                await browser.service().save_profile(browser.handle)

    async def close_all(self) -> None:
        await self._close(dict(self.things))

    async def _close(self, things: dict[int, Thing]) -> None:
        # Browsers first, which makes closing their pages free.
        for number, thing in sorted(things.items()):
            await thing.close()
            self.things.pop(number, None)

    def _rival_of(self, browser: Browser) -> Browser | None:
        folder = browser.launch.user_data_dir
        rivals = (each for each in self.browsers if each.launch.user_data_dir == folder)
        return next((each for each in rivals if each.has_profile and browser.has_profile), None)


def _is_kept_alive(thing: Thing) -> bool:
    return isinstance(thing, Browser) and thing.keep_alive and not thing.closed
