"""Follows a topic of the store."""

import logging
from collections.abc import Awaitable, Callable

from spyweb_core.clock import Clock
from spyweb_core.errors import SpywebError
from spyweb_core.protocols import Store, Topic

log = logging.getLogger(__name__)

RETRY_SECONDS = 2.0


async def follow(
    store: Store, topic: Topic, react: Callable[[], Awaitable[None]], clock: Clock
) -> None:
    """Call `react` now, and after each change, until cancelled."""
    seen = ""
    while True:
        try:
            revision = await store.wait_for_change(topic, seen)
            if revision != seen:
                await react()
                seen = revision
        except SpywebError as error:
            log.error("Cannot read the %s: %s", topic, error)
            await clock.sleep(RETRY_SECONDS)
