"""The fields of `ctx` that the engine sets."""

from dataclasses import dataclass, field
from typing import Any

from spyweb_core.cycle import STAGES, Cycle

_INTERNAL = ("fetch", "extract", "filter", "store", "notify", "webhook")


@dataclass
class CycleState:
    """The Lua side of one cycle."""

    ctx: Any
    memory_at_start: int
    # Built once, since `after_fetch` is given the very same table.
    last_fetch: Any = None
    memory_after: dict[str, int] = field(default_factory=dict)
    # The script's open browsers after each stage, and under "" before the first.
    browsers_after: dict[str, int] = field(default_factory=dict)


def stage_entries(cycle: Cycle) -> list[dict[str, Any]]:
    state: CycleState | None = cycle.hook_state
    memory, memory_after = (state.memory_at_start, state.memory_after) if state else (0, {})
    browsers_after = state.browsers_after if state else {}
    browsers = browsers_after.get("", 0)
    timings = {timing.name: timing for timing in cycle.report.stages}
    entries = []
    for name in STAGES:
        entry: dict[str, Any] = _inactive(name)
        if timing := timings.get(name):
            before, memory = memory, memory_after.get(name, memory)
            browsers = browsers_after.get(name, browsers)
            in_pool = name == "fetch" and cycle.job.render is not None
            entry |= {
                "status": "error" if timing.error else "success",
                "error": timing.error,
                "offset_ms": timing.offset_ms,
                "duration_ms": timing.duration_ms,
                "lua_mem_bytes": memory,
                "mem_delta_bytes": memory - before,
                "browsers": browsers + in_pool,
            }
        entries.append(entry)
    return entries


def _inactive(name: str) -> dict[str, Any]:
    numbers = ("offset_ms", "duration_ms", "lua_mem_bytes", "mem_delta_bytes", "browsers")
    kind = "internal" if name in _INTERNAL else "hook"
    return {"name": name, "type": kind, "status": "inactive", **dict.fromkeys(numbers, 0)}


def telemetry(cycle: Cycle, stages: list[Any]) -> dict[str, Any]:
    """`stages` are Lua tables already, so that the list and the map share them."""
    return {
        "job_name": cycle.job.id,
        "start_time": cycle.report.started_at,
        "total_duration_ms": cycle.report.duration_ms,
        "stages": stages,
        "map": dict(zip(STAGES, stages, strict=True)),
    }
