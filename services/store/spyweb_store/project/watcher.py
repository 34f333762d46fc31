"""Notices edits by polling, which sees saves by rename, swapped symlinks and network mounts."""

import asyncio
import time

from spyweb_store.project.catalog import Catalog

POLL_SECONDS = 0.25
SETTLE_SECONDS = 0.2
# A project with thousands of folders is polled less often.
MAX_SHARE_OF_A_CORE = 0.05


async def next_edit(catalog: Catalog) -> None:
    """Returns once the files differ from those loaded, and have stopped changing."""
    previous = catalog.snapshot
    while True:
        started = time.perf_counter()
        current = await asyncio.to_thread(catalog.scan)
        if current == catalog.snapshot:
            cost = time.perf_counter() - started
            await asyncio.sleep(max(POLL_SECONDS, cost / MAX_SHARE_OF_A_CORE))
        elif current == previous:
            return
        else:
            await asyncio.sleep(SETTLE_SECONDS)
        previous = current
