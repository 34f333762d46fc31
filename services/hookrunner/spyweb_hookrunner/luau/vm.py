"""A sandboxed Luau VM that runs scripts as asyncio calls."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from . import values
from .compiler import compile_file, compile_trusted
from .errors import LuaError
from .natives import FindModule, natives
from .state import State

# How a stretch of Lua, or a call to Python, ended. lua/host.lua has the same numbers.
_RETURNED, _FAILED, _WAITING = range(3)


@dataclass(slots=True)
class _Call:
    seconds_left: float
    on_defer_error: Callable[[str], None] | None = None
    on_wait: Callable[[], None] | None = None
    task: Any = None  # the Lua side's record, for as long as it has something left to run
    has_turn: bool = False
    awaitable: Awaitable[Any] | None = None
    holds_vm: bool = False

    def drop_wait(self) -> None:
        """Forgets a wait that the script asked for and cannot make."""
        if inspect.iscoroutine(self.awaitable):
            self.awaitable.close()
        self.awaitable = None


class Vm:
    """One set of globals, shared by any number of concurrent calls on one event loop.

    Lua values reach Python as bytes, numbers, bool, None and handles. Read a table's handle with
    `entries` or `to_python`: indexing it, or `str()`, would run its metamethods without limits.
    """

    type_name = staticmethod(values.type_name)
    is_null = staticmethod(values.is_null)

    def __init__(
        self,
        *,
        seconds: float,
        memory_bytes: int,
        find_module: FindModule,
        write_line: Callable[[str], None],
        on_run: Callable[[bool], None],
    ) -> None:
        self._seconds = seconds
        self._on_run = on_run
        self._turn = asyncio.Lock()
        self._running: _Call | None = None
        self._state = State(seconds, memory_bytes, self._dispatch)
        runtime = self._runtime = self._state.runtime
        self._values = values.Values(self._state.lua, runtime, memory_bytes)
        self._start, self._resume = runtime[b"start"], runtime[b"resume"]
        own = natives(self._values, find_module, write_line)
        own["defer_failed"] = self._defer_failed
        self._functions: dict[bytes | int, tuple[Callable[..., Any], bool]] = {
            name.encode(): (function, False) for name, function in own.items()
        }

    def define(self, name: str, function: Callable[..., Any], *, holds_vm: bool = False) -> None:
        """Sets a global, or a field if the name has dots, to a plain or async Python function.

        While an async one waits, other calls run, unless `holds_vm` is set: then none does until
        the script reaches a wait that does not hold the VM, or ends.
        """
        self.set_global(name, self.wrap(function, holds_vm=holds_vm))

    def wrap(self, function: Callable[..., Any], *, holds_vm: bool = False) -> Any:
        """As `define`, but returns the Lua function and gives it no name."""
        key = len(self._functions)
        self._functions[key] = (function, holds_vm)
        return self._runtime[b"native"](key)

    def change_loop(self) -> None:
        """Lets another thread's event loop take over a VM that has no call open."""
        self._turn = asyncio.Lock()

    def collect_garbage(self) -> None:
        self._runtime[b"collect"]()

    def list_to_lua(self, values: list[Any]) -> Any:
        """A quick `to_lua` for a flat list of bytes and small numbers."""
        return self._state.lua.table_from(values)

    def set_global(self, name: str, value: object) -> None:
        self._runtime[b"set_global"](self.to_lua(value), *name.encode().split(b"."))

    def get_global(self, name: str) -> Any:
        return self._runtime[b"get_global"](name.encode())

    def global_names(self) -> list[str]:
        keys = self._runtime[b"env"].keys()
        return sorted(key.decode(errors="replace") for key in keys if isinstance(key, bytes))

    async def run_file(self, source: bytes, filename: str) -> None:
        bytecode = compile_file(source, filename)
        await self.call(self._runtime[b"run_chunk"], bytecode, may_defer=False)

    async def call(
        self,
        function: Any,
        *args: object,
        may_defer: bool = True,
        on_defer_error: Callable[[str], None] | None = None,
        on_return: Callable[[tuple[Any, ...]], None] | None = None,
        on_wait: Callable[[], None] | None = None,
    ) -> tuple[Any, ...]:
        """Calls a Lua function with a fresh time budget, and then what it deferred.

        `on_return` gets the results before the deferred callbacks run, and `on_wait` fires at each
        wait that does not hold the VM. Cancelling abandons the script and its deferred callbacks.
        """
        call = _Call(self._seconds, on_defer_error, on_wait)
        arguments = [self._values.to_lua(value) for value in (function, *args)]
        await self._take_turn(call)
        try:
            results = await self._run(call, self._start, may_defer, *arguments)
            if on_return is not None:
                on_return(results)
        except Exception:
            await self._run_deferred(call)
            raise
        else:
            await self._run_deferred(call)
            return results
        finally:
            self._abandon(call)
            self._end_turn(call)

    def load_trusted(self, source: bytes, filename: str, *args: object) -> Any:
        """Runs our own Lua 5.2 chunk with the real libraries in scope, and returns its result.

        The chunk gets the `runtime` table and then `args`. It runs within the limits, since it may
        touch a script's tables, and cannot wait; functions that it returns can, through `call`.
        """
        chunk = self._state.lua.compile(compile_trusted(source, filename), mode="b")
        call = _Call(self._seconds)
        arguments = map(self.to_lua, args)
        status, results = self._step(call, self._start, False, chunk, self._runtime, *arguments)
        self._abandon(call)
        if status == _WAITING:
            raise LuaError(f"{filename}: a trusted chunk cannot wait while it loads")
        return next(iter(_checked(status, results)), None)

    def to_lua(self, value: object) -> Any:
        """Plain data as fresh Lua values. None is nil, and an empty list encodes as `[]`."""
        return self._values.to_lua(value)

    def from_json(self, text: bytes) -> Any:
        """As json_decode, with the sentinel for null, but raises LuaError."""
        return self._values.from_json(text)

    def to_python(self, value: Any) -> Any:
        """Plain data by json_encode's rules, except that strings, keys included, stay bytes."""
        return self._values.to_python(value)

    def to_json(self, value: Any) -> bytes:
        return self._values.to_json(value)

    def entries(self, table: Any) -> dict[Any, Any]:
        """One level of a table, read raw."""
        return self._values.entries(table)

    @property
    def memory_used(self) -> int:
        return self._state.memory_used

    async def _run(self, call: _Call, entry: Any, *arguments: Any) -> tuple[Any, ...]:
        status, results = self._step(call, entry, *arguments)
        while status == _WAITING:
            reply = await self._wait(call)
            status, results = self._step(call, self._resume, call.task, *reply)
        return _checked(status, results)

    async def _run_deferred(self, call: _Call) -> None:
        # Cleanup has its own budget, or none would follow a call that ran out of time.
        call.seconds_left = self._seconds
        while call.task is not None:
            try:
                await self._run(call, self._runtime[b"start_deferred"], call.task)
            except LuaError as error:
                if call.on_defer_error is not None:
                    call.on_defer_error(str(error))

    def _step(self, call: _Call, entry: Any, *arguments: Any) -> tuple[int, list[Any]]:
        """Gives Lua the thread until the script ends or waits."""
        if self._running is not None:
            raise RuntimeError("the VM cannot be entered from a plain function that it called")
        self._on_run(True)
        self._running = call
        started = time.monotonic()
        try:
            status, call.task, *results = entry(started + call.seconds_left, *arguments)
        finally:
            call.seconds_left -= time.monotonic() - started
            self._running = None
            self._on_run(False)
        return status, results

    async def _wait(self, call: _Call) -> tuple[Any, ...]:
        assert call.awaitable is not None
        if not call.holds_vm:
            self._end_turn(call)
        try:
            if not call.holds_vm and call.on_wait is not None:
                call.on_wait()
            reply = self._reply(await call.awaitable)
        except Exception as error:
            reply = _failure(error)
        if not call.has_turn:
            await self._take_turn(call)
        return reply

    async def _take_turn(self, call: _Call) -> None:
        await self._turn.acquire()
        call.has_turn = True

    def _end_turn(self, call: _Call) -> None:
        if call.has_turn:
            call.has_turn = False
            self._turn.release()

    def _abandon(self, call: _Call) -> None:
        if call.awaitable is not None:
            call.drop_wait()
        if call.task is not None:
            self._runtime[b"abandon"](call.task)

    def _dispatch(self, key: bytes | int, *arguments: Any) -> tuple[Any, ...]:
        """Runs a Python function for the script. Errors go back as text, never as objects."""
        call = self._running
        assert call is not None
        function, holds_vm = self._functions[key]
        try:
            result = function(*arguments)
            if not isinstance(result, Awaitable):
                return self._reply(result)
        except Exception as error:
            return _failure(error)
        call.drop_wait()
        call.awaitable, call.holds_vm = result, holds_vm
        return (_WAITING,)

    def _reply(self, result: object) -> tuple[Any, ...]:
        results = result if isinstance(result, tuple) else (result,)
        return (_RETURNED, *map(self._values.to_lua, results))

    def _defer_failed(self, message: bytes) -> None:
        assert self._running is not None
        if self._running.on_defer_error is not None:
            self._running.on_defer_error(message.decode(errors="replace"))


def _checked(status: int, results: list[Any]) -> tuple[Any, ...]:
    if status == _FAILED:
        raise LuaError(results[0].decode(errors="replace"))
    return tuple(results)


def _failure(error: Exception) -> tuple[int, bytes]:
    message = str(error) if isinstance(error, LuaError) else f"{type(error).__name__}: {error}"
    return _FAILED, message.encode(errors="replace")
