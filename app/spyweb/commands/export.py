"""`spyweb export`: all of a job's records, beside a running monitor or without one."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spyweb.commands.choosing import choose_job, find_job
from spyweb_api.export import exported
from spyweb_core import runtime
from spyweb_core.archive import Archive
from spyweb_core.clock import Clock
from spyweb_core.errors import NotFoundError, SpywebError
from spyweb_core.job import job_id_of
from spyweb_core.settings import Settings
from spyweb_store.database_file import LOGS
from spyweb_store.services import StoreServices, open_store


def export(root: Path, settings: Settings, wanted: str, format_: str, output: Path | None) -> int:
    data = settings.data_path(root)
    if not data.exists():
        raise SpywebError(f"there is no '{settings.data}' in this folder; run a job first")
    own_files = (Path(f"{data.resolve()}{ending}") for ending in ("", *LOGS))
    if output and output.exists() and any(map(output.samefile, filter(Path.exists, own_files))):
        raise SpywebError(f"{output} is the project's database; choose another file")
    runtime.run(_export(root, data, wanted, format_, output))
    return 0


async def _export(root: Path, data: Path, wanted: str, format_: str, output: Path | None) -> None:
    async with open_store(root, data, Clock(), own=False) as local:
        await asyncio.to_thread(local.store.catalog.load)
        chunks = await _chunks(local, wanted, format_)
        with _opened(output) as file:
            async for chunk in chunks:
                file.write(chunk)


async def _chunks(local: StoreServices, wanted: str, format_: str) -> AsyncIterator[bytes]:
    archive: Archive = local.by_protocol[Archive]
    entries = local.store.catalog.entries.values()
    if find_job(entries, wanted) is None:
        with suppress(NotFoundError):  # A job that was deleted may have left its records.
            return await exported(archive, job_id_of(wanted), format_)
    return await exported(archive, choose_job(entries, wanted).id, format_)


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    try:
        # A stream of its own, so that nothing is left to flush at exit if the reader has gone.
        with open(output or sys.stdout.fileno(), "wb", closefd=output is not None) as file:
            yield file
    except BrokenPipeError:
        pass  # As when piped into `head`.
    except OSError as error:
        raise SpywebError(f"cannot write {output or 'the output'}: {error.strerror}") from None
