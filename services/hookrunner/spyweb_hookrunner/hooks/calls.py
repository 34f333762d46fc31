"""Calls one hook of a cycle: converts its value for Lua, and checks what comes back."""

from typing import Any

import orjson
from msgspec.structs import replace

from spyweb_core.cycle import Cycle, FetchResult
from spyweb_core.errors import HookError
from spyweb_core.messages import FetchError, Item, Request, Response
from spyweb_hookrunner import convert
from spyweb_hookrunner.hooks import fetching, items
from spyweb_hookrunner.hooks.context import CycleState
from spyweb_hookrunner.luau import LuaError
from spyweb_hookrunner.script import Script

# After this many items on which filter_item hit a limit, the rest are kept without asking it.
_MAX_LIMIT_ERRORS = 2


def last_fetch(script: Script, cycle: Cycle) -> Any:
    state: CycleState = cycle.hook_state
    if state.last_fetch is None and cycle.fetched is not None:
        state.last_fetch = script.vm.to_lua(fetching.result_table(script.caller, cycle.fetched))
    return state.last_fetch


class HookCall:
    """Has a method for each hook, which returns the stage's new value. Raises LuaError."""

    def __init__(self, script: Script, name: str, function: Any, cycle: Cycle) -> None:
        self._script = script
        self._vm = script.vm
        self._name = name
        self._function = function
        self._cycle = cycle
        self._ctx = cycle.hook_state.ctx

    async def before_fetch(self, request: Request) -> Request | None:
        table = await self._table_from(self._function, fetching.request_table(request), self._ctx)
        return table and fetching.edited_request(
            self._script.caller, table, request, self._cycle.job
        )

    async def override_fetch(self, request: Request) -> Response | FetchError | None:
        table = await self._table_from(self._function, fetching.request_table(request), self._ctx)
        return table and fetching.made_outcome(self._script.caller, table, request)

    async def after_fetch(self, result: FetchResult) -> FetchResult | None:
        given = last_fetch(self._script, self._cycle)
        table = await self._table_from(self._function, given, self._ctx)
        return table and fetching.edited_result(self._script.caller, table, result)

    async def override_extract(self, response: Response) -> list[Item] | None:
        page = fetching.page_table(self._script.caller, response)
        return await self._items_from("call_for_items", page, [])

    async def after_extract(self, given: list[Item]) -> list[Item] | None:
        return await self._items_from("call_with_items", items.flatten(self._vm, given), given)

    before_store = before_notify = after_extract

    async def filter_item(self, given: list[Item]) -> list[Item]:
        """Runs over the whole list. An item on which the hook fails is kept as it was."""
        progress, failed = await self._filter_each(given)
        kept = dict(items.unflatten(self._vm, progress["kept"], given, self._cycle.job))
        for position, problem in self._vm.entries(progress["failed"]).items():
            failed[position] = problem.decode(errors="replace")
        if failed:
            self._cycle.report.stages[-1].error = first = failed[min(failed)]
            self._cycle.hook_failed(self._name, HookError(f"{first} ({len(failed)} item(s))"))
        for position in failed:
            # The hook may have been about to rewrite its values.
            kept[position] = replace(given[position - 1], unsure=list(given[position - 1].fields))
        return [kept[position] for position in sorted(kept)]

    async def before_webhook(self, payload: bytes) -> bytes | None:
        call = self._script.glue["call_with_payload"]
        table = await self._table_from(call, self._function, orjson.loads(payload), self._ctx)
        return table and self._vm.to_json(table)

    async def on_success(self, _: object) -> None:
        await self._call(self._function, self._ctx)

    on_finally = on_success

    async def on_error(self, error: str) -> None:
        await self._call(self._function, error, self._ctx)

    async def _filter_each(self, given: list[Item]) -> tuple[dict[str, Any], dict[int, str]]:
        flat = items.flatten(self._vm, given)
        failed: dict[int, str] = {}
        table = self._vm.to_lua({"position": 0, "kept": {}, "failed": {}})
        for attempt in range(1, _MAX_LIMIT_ERRORS + 1):
            try:
                await self._call(
                    self._script.glue["filter_each"], self._function, flat, self._ctx, table
                )
                break
            except LuaError as error:
                position = max(1, convert.named(self._vm, table, "progress")["position"])
                last = len(given) if attempt == _MAX_LIMIT_ERRORS else min(position, len(given))
                failed |= dict.fromkeys(range(position, last + 1), str(error))
        return convert.named(self._vm, table, "progress"), failed

    async def _items_from(self, glue: str, value: Any, originals: list[Item]) -> list[Item] | None:
        flat = await self._table_from(self._script.glue[glue], self._function, value, self._ctx)
        return flat and [
            item for _, item in items.unflatten(self._vm, flat, originals, self._cycle.job)
        ]

    async def _table_from(self, function: Any, *arguments: Any) -> Any:
        """The table that the hook returned, or None for nil and false."""
        value = next(iter(await self._call(function, *arguments)), None)
        if value is None or value is False:
            return None
        if (kind := self._vm.type_name(value)) != "table":
            raise LuaError(f"must return a table or nil, got {kind}")
        return value

    async def _call(self, function: Any, *arguments: Any) -> tuple[Any, ...]:
        return await self._vm.call(function, *arguments, on_defer_error=self._defer_failed)

    def _defer_failed(self, message: str) -> None:
        self._cycle.hook_failed(f"a callback that {self._name} deferred", HookError(message))
