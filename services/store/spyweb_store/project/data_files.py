"""The files that scripts read and write: data only, in their own folder or in `shared/`."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath

from spyweb_core.errors import RefusedError, StorageError
from spyweb_core.messages import MIB

TEXT_TYPES = ("csv", "json", "jsonl", "txt", "log")
BINARY_TYPES = (
    *TEXT_TYPES,
    *("png", "jpg", "jpeg", "gif", "svg", "webp", "bmp", "ico"),
    *("woff", "woff2", "ttf", "otf", "pdf", "zip"),
)
MAX_READ_BYTES = 64 * MIB
ROTATE_AT_BYTES = 10 * MIB
ROTATIONS_KEPT = 5
_STAMP = "%Y%m%d-%H%M%S"
_SHARED = "shared"


def read(root: Path, home: str, path: str, binary: bool) -> bytes | None:
    types = BINARY_TYPES if binary else TEXT_TYPES
    with _explained("read", path):
        for folder in (home, _SHARED):
            file = _locate(root, folder, path, types)
            if not file.is_file():
                continue
            if file.stat().st_size > MAX_READ_BYTES:
                raise RefusedError(f"'{path}' is larger than {MAX_READ_BYTES // MIB} MiB")
            return file.read_bytes()
    return None


def write(root: Path, home: str, path: str, content: bytes, append: bool, binary: bool) -> None:
    with _explained("write", path):
        file = _locate(root, home, path, BINARY_TYPES if binary else TEXT_TYPES)
        file.parent.mkdir(parents=True, exist_ok=True)
        if not append:
            replace_file(file, content)
            return
        size = file.stat().st_size if file.exists() else 0
        if size and size + len(content) > ROTATE_AT_BYTES:
            _rotate(file)
        with file.open("ab") as end:
            end.write(content)


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _locate(root: Path, home: str, path: str, types: tuple[str, ...]) -> Path:
    given = PurePosixPath(path.replace("\\", "/"))
    if given.is_absolute() or ".." in given.parts or "\0" in path:
        raise RefusedError(f"'{path}' must be a relative path with no '..'")
    if given.parts[:1] == (_SHARED,):
        home, given = _SHARED, given.relative_to(_SHARED)
    file = (root / home / given).resolve()
    if not file.is_relative_to((root / home).resolve()):
        raise RefusedError(f"'{path}' is a link that leads out of the script's folder")
    if not {given.suffix[1:].lower(), file.suffix[1:].lower()} <= set(types):
        raise RefusedError(f"'{path}' must have one of these extensions: {', '.join(types)}")
    return file


def _rotate(file: Path) -> None:
    ours = re.compile(rf"{re.escape(file.stem)}\.\d{{8}}-\d{{6}}{re.escape(file.suffix)}")
    earlier = sorted(each for each in file.parent.iterdir() if ours.fullmatch(each.name))
    moment = datetime.now()
    if earlier:
        # Names must sort by age, also for two rotations in one second or a clock set back.
        with suppress(ValueError):
            latest = datetime.strptime(earlier[-1].stem.rpartition(".")[2], _STAMP)
            moment = max(moment, latest + timedelta(seconds=1))
    file.rename(file.with_name(f"{file.stem}.{moment:{_STAMP}}{file.suffix}"))
    for old in earlier[: 1 - ROTATIONS_KEPT]:
        old.unlink()


@contextmanager
def _explained(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot {action} '{path}': {error.strerror}") from None
