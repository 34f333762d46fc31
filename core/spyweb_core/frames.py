"""Cuts what comes over a socket into the frames of a channel."""

import struct
from collections.abc import Iterator

# A call's number, and the lengths of what follows: `Protocol.method`, empty in a reply, and a body.
_HEAD = struct.Struct("!QBI")
# Most channels only ever carry short calls.
_FIRST_BYTES = 4 * 1024
_BUSY_BYTES = 128 * 1024
_MAX_KEPT_BYTES = 1024 * 1024


def head(number: int, name: bytes, body: bytes) -> bytes:
    return _HEAD.pack(number, len(name), len(body)) + name


class Frames:
    """One buffer is used again and again, so that pages pass through the processor's cache."""

    def __init__(self) -> None:
        self._buffer = memoryview(bytearray(_FIRST_BYTES))
        self._filled = 0

    def room(self) -> memoryview:
        return self._buffer[self._filled :]

    def take(self, received: int) -> Iterator[tuple[int, str, memoryview]]:
        """Those that are whole now. A body is valid until the next frame is taken."""
        rest = self._buffer[: self._filled + received]
        while len(rest) >= (needed := _HEAD.size):
            number, name_length, body_length = _HEAD.unpack_from(rest)
            start = _HEAD.size + name_length
            if len(rest) < (needed := start + body_length):
                break
            yield number, str(rest[_HEAD.size : start], "ascii"), rest[start:needed]
            rest = rest[needed:]
        self._keep(rest, needed)

    def _keep(self, rest: memoryview, needed: int) -> None:
        if needed > len(self._buffer):
            self._buffer = memoryview(bytearray(needed + _BUSY_BYTES))
        elif not rest and len(self._buffer) > _MAX_KEPT_BYTES:
            self._buffer = memoryview(bytearray(_FIRST_BYTES))
        self._filled = len(rest)
        self._buffer[: self._filled] = rest
