"""Keeps a pipe of JSON lines free of what users' scripts print."""

import os
import sys
from typing import TextIO


def stdout_to_ourselves() -> TextIO | None:
    """Whatever else is printed goes to stderr from now on. A terminal is left as it is."""
    if sys.stdout.isatty():
        return None
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return output
