"""One lupa state with our Lua runtime loaded, and its memory cap.

lupa aborts or hangs the process if an allocation fails while Python is using the state. So the cap
is on only while a script has the thread: Lua arms it, and it is lifted for every visit to Python.
"""

import time
from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any, NoReturn

from lupa import lua52  # type: ignore[import-untyped, unused-ignore]

from .compiler import compile_trusted

# In load order: each file may use what the earlier ones put in the `runtime` table.
_RUNTIME_FILES = (
    *("limits", "host", "arguments", "text", "marks", "tasks", "iteration", "chunks"),
    *("base", "fenv", "string", "table", "math", "bit32", "utf8", "coroutine", "os"),
    *("data", "json", "random", "require"),
)
# A VM that a script has filled still gets room to start a call, which may be the one to empty it.
_ROOM_TO_START = 64 * 1024
_MAX_OVERDRAFT = 1024 * 1024


class State:
    def __init__(self, seconds: float, memory_bytes: int, dispatch: Callable[..., Any]) -> None:
        self.lua: Any = lua52.LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            attribute_handlers=(_deny, _deny),
            unpack_returned_tuples=True,
            max_memory=0,
        )
        self._memory_bytes = self._cap = memory_bytes
        self.runtime = self.lua.table_from(
            {
                b"seconds": seconds,
                b"memory_bytes": memory_bytes,
                b"now": time.monotonic,
                b"arm_cap": self._arm_cap,
                b"lift_cap": partial(self.lua.set_max_memory, 0),
                b"visit_host": self._visit_host,
                b"dispatch": dispatch,
            }
        )
        for bytecode in _runtime_bytecode():
            self.lua.execute(bytecode, self.runtime, mode="b")
        self._serve = self.runtime[b"serve"]

    @property
    def memory_used(self) -> int:
        return int(self.lua.get_memory_used())

    def _arm_cap(self) -> None:
        wanted = max(self._memory_bytes, self.lua.get_memory_used() + _ROOM_TO_START)
        self._cap = min(wanted, self._memory_bytes + _MAX_OVERDRAFT)
        self.lua.set_max_memory(self._cap)

    def _visit_host(self) -> bool:
        """Serves a script's request, and says whether the reply fits under the cap.

        A lupa handle keeps a bare pointer to the Lua thread that made it, and crashes once that
        coroutine is collected. So this takes no arguments, and goes back to the main thread first.
        """
        self.lua.set_max_memory(0)
        self._serve()
        if self.lua.get_memory_used() > self._cap:
            self.runtime[b"collect"]()
        self.lua.set_max_memory(self._cap)
        return self.memory_used <= self._cap


@cache
def _runtime_bytecode() -> list[bytes]:
    folder = files(__package__) / "lua"
    sources = [(folder / f"{name}.lua").read_bytes() for name in _RUNTIME_FILES]
    return [compile_trusted(source, "[luau]") for source in sources]


def _deny(*_: object) -> NoReturn:
    raise AttributeError("Python objects are closed to Lua")
