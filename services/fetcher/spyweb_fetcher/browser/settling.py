"""When a page's items are complete.

A page is read as soon as nothing is left that could change them. What never ends, such as a
clock's timer or a long poll, is waited for only so long after the last new item.
"""

from msgspec import Struct

LOOK_EVERY_SECONDS = 0.05
_QUIET_SECONDS = 0.05
# A little over the longest timer that makes a page busy.
_TIMER_SECONDS = 3.2
# For items that keep changing, as a ticker's do.
_RESTLESS_SECONDS = 6.0
# Of the timeout, for a request that stays open.
_SHARE_FOR_REQUESTS = 2 / 3
# For a page that lacks the selector, and has nothing left to do.
_EMPTY_SECONDS = 0.5


class Look(Struct):
    """What watch.js saw, and what the network was doing."""

    loaded: bool = False
    valid: bool = True
    found: bool = False
    count: int = 0
    digest: int = 0
    # A timer is due soon, or a socket or worker may speak.
    busy: bool = False
    # Something may happen, however late.
    alive: bool = False
    open_requests: int = 0
    requests_made: int = 0


class Settling:
    def __init__(self, now: float, timeout: float) -> None:
        self.last = Look()
        self._timeout = timeout
        self._looked_at = self._stirred_at = self._grew_at = now
        # Seconds with no request open, since the last new item.
        self._calm = 0.0

    def is_over(self, look: Look, now: float) -> bool:
        self._note(look, now)
        quiet = now - self._stirred_at
        if not look.loaded:
            return False
        if not look.found:
            return not look.alive and not look.open_requests and quiet >= _EMPTY_SECONDS
        if now - self._grew_at >= self._timeout * _SHARE_FOR_REQUESTS:
            return True
        if self._calm >= _RESTLESS_SECONDS:
            return True
        return not look.open_requests and quiet >= (_TIMER_SECONDS if look.busy else _QUIET_SECONDS)

    def is_merely_empty(self) -> bool:
        """At the timeout: whether the page is whole, and only lacks the selector."""
        return self.last.loaded and not self.last.found and not self.last.count

    def _note(self, look: Look, now: float) -> None:
        if look != self.last:
            self._stirred_at = now
        if not look.open_requests and not self.last.open_requests:
            self._calm += now - self._looked_at
        if (look.count, look.found, True) != (self.last.count, self.last.found, self.last.loaded):
            self._grew_at, self._calm = now, 0.0
        self.last, self._looked_at = look, now
