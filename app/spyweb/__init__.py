"""A web monitor. `run` and `run_async` drive indexers and scrapers written in Python."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Options", "SpywebError", "Summary", "run", "run_async"]

if TYPE_CHECKING:
    from spyweb.spyder import Options, SpywebError, Summary, run, run_async
else:

    def __getattr__(name):
        """Loaded on first use, since every command passes through this file."""
        if name not in __all__:
            raise AttributeError(f"module 'spyweb' has no attribute '{name}'")
        return getattr(import_module("spyweb.spyder"), name)

    def __dir__():
        return [*globals(), *__all__]
