"""A job's login: borrowed from the store for one browser, and saved back as it changes."""

import asyncio
import contextlib
import io
import logging
import time
import zipfile
from collections.abc import AsyncIterator
from pathlib import Path

import orjson

from spyweb_core.browsers import (
    PROFILE_IN_USE,
    PROFILE_LEASE_SECONDS,
    BrowserError,
    Profile,
    Profiles,
)
from spyweb_core.errors import SpywebError
from spyweb_core.messages import MIB
from spyweb_core.operations import new_op
from spyweb_fetcher.browser.protocol import Connection, Json

log = logging.getLogger(__name__)

MAX_STORAGE_BYTES = 64 * MIB
_SAVE_EVERY_SECONDS = 2.0
_COOKIE_SECONDS = 3.0
_LOCAL_STORAGE = ("Default/Local Storage/**/*", "Default/LocalStorage*")
_INDEXED_DB = ("Default/IndexedDB/**/*", "Default/WebStorage/**/*")

# The time and size of each file.
Stamps = dict[Path, tuple[int, int]]


class BorrowedProfile:
    def __init__(self, profiles: Profiles, job_id: str) -> None:
        self._profiles = profiles
        self._job_id = job_id
        self._holder = new_op()
        self._folder = Path()
        self._connection: Connection | None = None
        self._saving = asyncio.Lock()
        # As the store has them.
        self._cookies = b"[]"
        self._stamps: Stamps = {}

    @contextlib.asynccontextmanager
    async def unpacked_in(self, folder: Path) -> AsyncIterator[None]:
        """The browser starts and ends inside this."""
        profile, self._folder = await self._borrow(), folder
        self._cookies = profile.cookies or self._cookies
        if profile.storage:
            await asyncio.to_thread(zipfile.ZipFile(io.BytesIO(profile.storage)).extractall, folder)
        self._stamps = self._storage_files()
        renewing = asyncio.create_task(self._keep_saving())
        try:
            yield
        finally:
            renewing.cancel()
            await self.save()
            with contextlib.suppress(SpywebError):
                await self._profiles.give_back(new_op(), self._job_id, self._holder)

    @contextlib.asynccontextmanager
    async def kept_up_with(self, connection: Connection) -> AsyncIterator[None]:
        """Cookies go by CDP, since Chromium's own file lags and leaves out those of a session."""
        for cookie in orjson.loads(self._cookies):
            with contextlib.suppress(BrowserError):  # One that it now refuses spoils no other.
                await connection.send("Storage.setCookies", {"cookies": [_settable(cookie)]})
        self._connection = connection
        try:
            yield
        finally:
            await self.save()
            self._connection = None

    async def save(self) -> None:
        async with self._saving:
            cookies = await self._current_cookies()
            stamps, storage = await asyncio.to_thread(self._changed_storage)
            changes = Profile(None if cookies == self._cookies else cookies, storage)
            try:
                still_ours = await self._profiles.save(
                    new_op(), self._job_id, self._holder, changes
                )
            except SpywebError as error:
                log.warning("%s: cannot save the browser's profile: %s", self._job_id, error)
                return
            self._cookies, self._stamps = cookies, stamps
            if not still_ours and self._connection:
                self._connection.end()

    async def _borrow(self) -> Profile:
        """The last holder may have died, which shows only when its lease runs out."""
        deadline = time.monotonic() + PROFILE_LEASE_SECONDS + 1
        while (
            profile := await self._profiles.borrow(new_op(), self._job_id, self._holder)
        ) is None:
            if time.monotonic() > deadline:
                raise BrowserError(PROFILE_IN_USE)
            await asyncio.sleep(0.25)
        return profile

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(_SAVE_EVERY_SECONDS)
            await asyncio.shield(self.save())

    async def _current_cookies(self) -> bytes:
        with contextlib.suppress(SpywebError, TimeoutError):
            if self._connection:
                asking = self._connection.send("Storage.getCookies")
                return orjson.dumps((await asyncio.wait_for(asking, _COOKIE_SECONDS))["cookies"])
        return self._cookies

    def _changed_storage(self) -> tuple[Stamps, bytes | None]:
        with contextlib.suppress(OSError):
            if (stamps := self._storage_files()) != self._stamps:
                packed = io.BytesIO()
                with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    for file in stamps:
                        archive.write(file, file.relative_to(self._folder))
                # A copy of files that were being written could be torn.
                if self._storage_files() == stamps:
                    return stamps, packed.getvalue()
        return self._stamps, None

    def _storage_files(self) -> Stamps:
        for patterns in (_LOCAL_STORAGE + _INDEXED_DB, _LOCAL_STORAGE):
            files = [
                file for each in patterns for file in self._folder.glob(each) if file.is_file()
            ]
            stamps = {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in files}
            if sum(size for _, size in stamps.values()) <= MAX_STORAGE_BYTES:
                return stamps
        return self._stamps


def _settable(cookie: Json) -> Json:
    return {name: each for name, each in cookie.items() if name != "expires" or each > 0}
