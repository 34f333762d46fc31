"""Ids for writes, by which the store recognises a repeat."""

import secrets
import time


def new_op() -> str:
    # Time comes first so that the store's index grows at one end.
    return f"{time.time_ns() // 1000:x}{secrets.token_hex(6)}"
