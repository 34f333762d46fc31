"""Each service, built alone and joined to the others through NATS. No logic lives here."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from spyweb_core.cluster.bus import Bus
from spyweb_core.cluster.membership import Membership
from spyweb_core.cluster.remote import Remote
from spyweb_core.protocols import Members
from spyweb_core.settings import Settings


@dataclass
class Process:
    role: str
    root: Path
    settings: Settings
    bus: Bus
    stop: asyncio.Event
    # Set while the service takes work; until then a signal need not wait for it.
    serving: asyncio.Event = field(default_factory=asyncio.Event)

    def is_ready(self) -> bool:
        return self.serving.is_set() and self.bus.connection.up.is_set() and not self.stop.is_set()

    def membership(self) -> Membership:
        return Membership(Remote(self.bus, patience=0).client(Members), self.role)

    async def stay_listed(
        self, count_done: Callable[[], int] = int, count_browsers: Callable[[], int] = int
    ) -> None:
        """For a service that owns nothing, and has a lease only so that `status` shows it."""
        while True:
            membership = self.membership()
            membership.count_done, membership.count_browsers = count_done, count_browsers
            async with membership.held():
                self.serving.set()
                await membership.lost.wait()
