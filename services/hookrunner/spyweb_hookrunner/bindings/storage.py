"""Values by key, and SQL."""

from typing import Any

from spyweb_core.messages import SqlResult
from spyweb_core.operations import new_op
from spyweb_hookrunner.bindings.table import Caller, lua_global
from spyweb_hookrunner.convert import mismatch
from spyweb_hookrunner.luau import LuaError

_GLOBAL = ""
_MAX_PARAMETERS = 32_766


@lua_global("store_get(key: string): string?")
async def store_get(caller: Caller, key: str) -> str | None:
    """A value of this job's."""
    return await caller.outside.user_data.get_value(_scope(caller), key)


@lua_global("store_set(key: string, value: string)")
async def store_set(caller: Caller, key: str, value: str) -> None:
    """Keep a value for this job, across restarts."""
    await caller.outside.user_data.set_value(new_op(), _scope(caller), key, value)


@lua_global("store_delete(key: string)")
async def store_delete(caller: Caller, key: str) -> None:
    """Forget a value of this job's."""
    await caller.outside.user_data.set_value(new_op(), _scope(caller), key, None)


@lua_global("global_store_get(key: string): string?")
async def global_store_get(caller: Caller, key: str) -> str | None:
    """A value that all scripts share."""
    return await caller.outside.user_data.get_value(_GLOBAL, key)


@lua_global("global_store_set(key: string, value: string)")
async def global_store_set(caller: Caller, key: str, value: str) -> None:
    """Keep a value for all scripts."""
    await caller.outside.user_data.set_value(new_op(), _GLOBAL, key, value)


@lua_global("global_store_delete(key: string)")
async def global_store_delete(caller: Caller, key: str) -> None:
    """Forget a shared value."""
    await caller.outside.user_data.set_value(new_op(), _GLOBAL, key, None)


@lua_global("global_store_incr(key: string, default: integer, delta: integer): integer")
async def global_store_incr(caller: Caller, key: str, default: int, delta: int) -> int:
    """Add to a shared counter in one step, and return its new value."""
    return await caller.outside.user_data.increment(new_op(), key, default, delta)


@lua_global("db_query(sql: string, params?: table): table[]")
async def db_query(caller: Caller, sql: str, params: Any) -> object:
    """The rows, keyed by column name. NULL is a missing key."""
    result = await _execute(caller, sql, params)
    # No rows are a plain empty table, which scripts expect to encode as {}.
    return [dict(zip(result.columns, row, strict=True)) for row in result.rows] or {}


@lua_global("db_exec(sql: string, params?: table): integer")
async def db_exec(caller: Caller, sql: str, params: Any) -> int:
    """Run one statement or several as one transaction, and count the rows changed."""
    return (await _execute(caller, sql, params)).changed


def _scope(caller: Caller) -> str:
    if caller.home.scope is None:
        raise LuaError("startup.lua belongs to no job; use global_store_* there")
    return caller.home.scope


async def _execute(caller: Caller, sql: str, params: Any) -> SqlResult:
    entries = {} if params is None else caller.vm.entries(params)
    last = max((key for key in entries if type(key) is int), default=0)
    # `n` is table.pack's. Other names alone would all be bound as NULL.
    if not last and entries.keys() - {b"n"}:
        raise LuaError("params must be a list, one value for each ?; names are not bound")
    if last > _MAX_PARAMETERS:
        raise LuaError(f"params has more than {_MAX_PARAMETERS} positions")
    values = [_bindable(caller, entries.get(at), at) for at in range(1, last + 1)]
    caller.home.used_sql = True
    return await caller.outside.user_data.execute(new_op(), caller.home.sql_session, sql, values)


def _bindable(caller: Caller, value: Any, position: int) -> Any:
    if type(value) is bytes:
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value
    if type(value) in (int, float, bool):
        return +value
    if value is None or caller.vm.type_name(value) in ("table", "userdata"):
        return None
    raise mismatch(value, "a string, number, boolean or nil", f"params[{position}]")
