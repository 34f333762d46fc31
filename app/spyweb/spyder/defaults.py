"""What happens to results, errors and the end where the user has no handler."""

import asyncio
import traceback
from pathlib import Path

from spyweb.spyder.options import Options
from spyweb_core.errors import SpywebError
from spyweb_core.logs import complain, printable

_NOT_THE_USERS = (f"{Path(__file__).parent}/", f"{Path(asyncio.__file__).parent}/", "<frozen")


async def initializer(options: Options) -> None:
    pass


async def on_result(options: Options, result: object) -> None:
    # If this cannot be written it must fail, or `dedup` would take the result as handled.
    print(printable(str(result)), flush=True)


async def on_error(options: Options, error: Exception) -> None:
    complain(f"Error: {described(error)}")


async def on_finish(options: Options) -> None:
    print("Finished", flush=True)


def described(error: BaseException) -> str:
    """One line: the cause, the last line that ran in the user's file, and what was being done."""
    notes = getattr(error, "__notes__", [])
    if isinstance(error, SpywebError):
        return ", ".join([str(error), *notes])
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_USERS)]
    lines = [frame.lineno for frame in theirs if frame.filename == theirs[0].filename]
    place = [f"at {Path(theirs[0].filename).name}:{lines[-1]}"] if theirs else []
    return ", ".join([f"{type(error).__name__}: {error}".removesuffix(": "), *place, *notes])
