"""The folder in which a launched browser works."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from spyweb_core.browsers import PROFILE_IN_USE, BrowserError

_PREFIX = "spyweb-browser-"
_LOCK = ".spyweb.lock"
# A younger folder may be one that its maker has yet to lock.
_STALE_SECONDS = 10.0


@contextlib.contextmanager
def locked(chosen: str | None) -> Iterator[Path]:
    """The script's own folder, or else a private one that is removed afterwards."""
    with contextlib.ExitStack() as stack:
        try:
            folder = Path(chosen).expanduser().absolute() if chosen else _temporary(stack)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(_lock_of(folder))
        except Timeout:
            raise BrowserError(PROFILE_IN_USE) from None
        except OSError as error:
            place = error.filename or chosen or "a temporary folder"
            raise BrowserError(f"cannot use {place}: {error.strerror}") from None
        yield folder


def _temporary(stack: contextlib.ExitStack) -> Path:
    _remove_abandoned()
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _remove_abandoned() -> None:
    """A process that was killed leaves its folder, with the login in it."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if not folder.is_symlink() and time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                with _lock_of(folder):
                    shutil.rmtree(folder)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / _LOCK, timeout=0, thread_local=False)
