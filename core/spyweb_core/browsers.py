"""Browsers, which fetchers run for scripts, and the profiles that outlive them."""

from typing import Protocol

from msgspec import Struct

from spyweb_core.errors import SpywebError

PROFILE_LEASE_SECONDS = 10.0
PROFILE_IN_USE = "the profile is in use by another browser"


class BrowserError(SpywebError):
    """A browser is missing, or it refused a command."""


class Launch(Struct):
    job_id: str
    executable: str | None = None
    headless: bool = True
    # A folder on the fetcher's machine, in place of the profile that the store keeps.
    user_data_dir: str | None = None
    args: list[str] = []
    # Set to connect to a browser that already runs.
    ws_url: str | None = None
    headers: dict[str, str] = {}
    # In a cluster: the member with whose lease the browser ends.
    owner: str = ""


class Opened(Struct):
    # Starts with its fetcher's address and a dot.
    handle: str
    user_data_dir: str | None


class BrowserEvent(Struct):
    number: int
    params: bytes


class Browsers(Protocol):
    """CDP, as JSON. The browser's own session is "". A lost handle raises UnavailableError."""

    async def executable(self) -> str: ...

    async def open(self, launch: Launch) -> Opened | None:
        """None means that this fetcher is full."""

    async def send(
        self, handle: str, session: str, method: str, params: bytes, seconds: float
    ) -> bytes | None:
        """The command's result, or None if the time ran out."""

    async def next_event(
        self, handle: str, session: str, name: str, after: int, seconds: float
    ) -> BrowserEvent | None:
        """The oldest one kept whose number is over `after`, or None if the time ran out."""

    async def take_event(self, handle: str, number: int) -> bool:
        """False if another wait took it first."""

    async def drop_events(self, handle: str, session: str, prefixes: list[str]) -> None: ...

    async def requests(self, handle: str, session: str) -> tuple[int, int]:
        """How many the page has open, and has made."""

    async def save_profile(self, handle: str) -> None: ...

    async def close(self, handle: str) -> None:
        """Repeatable."""


class Profile(Struct):
    """In a save, None leaves a part as it was."""

    # As JSON.
    cookies: bytes | None = None
    # Local storage and IndexedDB, as a zip of Chromium's files.
    storage: bytes | None = None


class Profiles(Protocol):
    """Kept by the store, one for each job, and lent to one browser at a time."""

    async def borrow(self, op: str, job_id: str, holder: str) -> Profile | None:
        """None while another holder's lease lasts."""

    async def save(self, op: str, job_id: str, holder: str, profile: Profile) -> bool:
        """Renews the lease too. False means that it has passed to another."""

    async def give_back(self, op: str, job_id: str, holder: str) -> None: ...

    async def in_use(self) -> dict[str, bool]:
        """By job id, for each profile that exists."""

    async def erase(self, op: str, job_id: str, remove: bool) -> bool:
        """Empty the profile, or remove it. False if it is in use."""
