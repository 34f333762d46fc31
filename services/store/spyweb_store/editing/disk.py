"""Job files on disk: changed whole or not at all, and never over somebody else's change."""

import contextlib
import errno
import os
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from spyweb_core.errors import ConflictError, RefusedError, StorageError
from spyweb_store.project.near_names import CONFIG_FILE

CHANGED = "The job has changed since it was read; read it again, and repeat the edit"
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM, errno.EBUSY)


def why_read_only(root: Path, source: str) -> str | None:
    file = (root / source).resolve()
    return None if _is_writable(file) and _is_writable(file.parent) else _read_only(source)


def _is_writable(path: Path) -> bool:
    """Root may write anything, but a file with no write permission is meant to stay as it is."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _read_only(source: str) -> str:
    return f"{source} is read-only here; change it where it comes from, or make it writable"


@contextlib.contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _READ_ONLY:
            raise RefusedError(_read_only(source)) from None
        raise StorageError(f"cannot write {source}: {error.strerror}") from None


def replace(root: Path, source: str, former: str, text: str) -> None:
    """A link stays a link, and the file keeps its owner and permissions."""
    file = (root / source).resolve()
    with _explained(source), _drafted(file, text) as draft:
        stat = file.stat()
        with contextlib.suppress(PermissionError):
            os.chown(draft, stat.st_uid, stat.st_gid)
        draft.chmod(stat.st_mode)
        if file.read_bytes() != former.encode():
            raise ConflictError(CHANGED)
        draft.replace(file)


def create(root: Path, job_id: str, text: str) -> None:
    """Always in a new folder: one that is there may hold Lua, which the job would then run."""
    with _explained("jobs/"):
        (root / "jobs").mkdir(exist_ok=True)
        if not _is_writable(root / "jobs"):
            raise RefusedError(_read_only("jobs/"))
        folder = _new_folder(root / "jobs", job_id)
        with _drafted(folder / CONFIG_FILE, text) as draft:
            draft.chmod(folder.stat().st_mode & 0o666)
            draft.replace(folder / CONFIG_FILE)


def _new_folder(parent: Path, name: str) -> Path:
    for number in count(1):
        folder = parent / (name if number == 1 else f"{name}-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def remove(root: Path, source: str) -> None:
    with _explained(source):
        (root / source).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        (root / source).parent.rmdir()  # Only if nothing else is in it.


@contextlib.contextmanager
def _drafted(file: Path, text: str) -> Iterator[Path]:
    handle, name = tempfile.mkstemp(".tmp", ".", file.parent)
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(text.encode())
            draft.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
