import gc
import itertools
import time

import pytest

from spyweb_hookrunner.luau import LuaError

MIB = 2**20
RUNAWAYS = {
    "loop": ("while true do end", {"seconds": 0.02}, "time limit exceeded (0.02 s)"),
    "recursion": ("local function f() return f() end f()", {}, "stack overflow"),
    "native recursion": ("local function f() pcall(f) end f()", {}, "stack overflow"),
    "nested coroutines": ("local function f() coroutine.wrap(f)() end f()", {}, "stack overflow"),
    "tables": ("local t while true do t = {t} end", {"memory_bytes": 2 * MIB}, "memory limit"),
    "strings": ("local s = 'x' while true do s ..= s end", {}, "memory limit exceeded (64 MiB)"),
}
HIDING_PLACES = {
    "bare": "run()",
    "pcall": "while true do pcall(run) end",
    "xpcall": "while true do xpcall(run, run) end",
    "handler": "while true do xpcall(error, run) end",
    "coroutine": "while true do coroutine.resume(coroutine.create(run)) end",
    "wrap": "while true do pcall(coroutine.wrap(run)) end",
    "sort": "while true do pcall(table.sort, {1, 2}, run) end",
    "error value": "error(setmetatable({}, {__tostring = run}))",
}


@pytest.mark.parametrize("place", HIDING_PLACES)
@pytest.mark.parametrize("runaway", RUNAWAYS)
async def test_a_runaway_ends_the_call_and_spares_the_vm(new_sandbox, runaway, place):
    code, limits, expected = RUNAWAYS[runaway]
    lua = new_sandbox(**limits)
    message = await lua.error(f"local function run() {code} end {HIDING_PLACES[place]}")
    assert expected in message
    assert message.startswith("hooks.lua:1: ") or place == "error value"
    assert await lua.run("return pcall(string.rep, 'a', 2)") == (True, b"aa")
    assert lua.vm.memory_used < MIB


async def test_many_short_coroutines_are_timed(new_sandbox):
    program = (
        "local function f(n) for _ = 1, n and 9 or 0 do coroutine.wrap(f)(n > 0 and n - 1) end end"
    )
    assert "time limit" in await new_sandbox(seconds=0.02).error(f"{program} f(30)")


async def test_the_budget_spans_waits_but_does_not_count_them(new_sandbox, monkeypatch):
    clock = [0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    lua = new_sandbox(seconds=10)

    def work(seconds):
        clock[0] += seconds

    async def wait(seconds):
        work(seconds)

    lua.vm.define("work", work)
    lua.vm.define("wait", wait)
    main = await lua.function("for i = 1, 9 do work(4) wait(100) print(i) end")
    for _ in range(2):
        with pytest.raises(LuaError, match="time limit"):
            await lua.vm.call(main)
    assert lua.printed == ["1", "2", "1", "2"]


async def test_deferred_callbacks_run_after_a_limit_and_have_their_own(new_sandbox):
    lua = new_sandbox(seconds=0.05)
    program = """
        defer(function() cleaned = true end)
        defer(function() while true do end end)
        while true do end
    """
    message = await lua.error(program, on_defer_error=lua.printed.append)
    assert message == "hooks.lua:4: time limit exceeded (0.05 s)"
    assert lua.printed == ["hooks.lua:3: time limit exceeded (0.05 s)"]
    assert lua.vm.get_global("cleaned") is True


async def test_garbage_does_not_count(new_sandbox):
    lua = new_sandbox(memory_bytes=8 * MIB)
    lua.vm.define("page", lambda: b"x" * MIB)
    program = (
        "local kept = ('x'):rep(3 * 2^20) for i = 1, 50 do local _ = page() .. i end return #kept"
    )
    assert await lua.run(program) == (3 * MIB,)


async def test_a_full_vm_can_still_empty_itself(new_sandbox):
    lua = new_sandbox(memory_bytes=2 * MIB)
    assert "memory limit" in await lua.error("while true do hoard = {hoard} end")
    assert await lua.run("hoard = nil return #('x'):rep(500000)") == (500_000,)


@pytest.mark.parametrize("source", ["...", "plain()", "waited()", "json_decode(...)"])
async def test_large_strings_near_the_cap_give_an_error(new_sandbox, source):
    lua = new_sandbox(memory_bytes=16 * MIB)
    page = b'"' + b"x" * (9 * MIB) + b'"'

    async def waited():
        return page

    lua.vm.define("plain", lambda: page)
    lua.vm.define("waited", waited)
    await lua.run("kept = {} for i = 1, 12 do kept[i] = ('x'):rep(2^20) end")
    arguments = [page] if "..." in source else []
    assert "memory limit" in await lua.error(f"local s = {source} return {{s}}", *arguments)
    assert await lua.run("kept = nil collectgarbage() return #plain()") == (len(page),)


async def test_memory_may_run_out_at_any_point_of_a_host_call(new_sandbox):
    async def waited(value):
        return value

    for size in range(0, 3000, 97):
        lua = new_sandbox(memory_bytes=300_000 + size)
        lua.vm.define("waited", waited)
        program = "local t while true do t = {t, waited({}), json_decode('[[]]'), pcall(error)} end"
        assert "memory limit" in await lua.error(program)
        assert await lua.run("return waited(1)") == (1,)


async def test_one_string_mentioned_many_times_is_not_copied_out_each_time(new_sandbox):
    lua = new_sandbox(memory_bytes=4 * MIB)
    lua.vm.define("host", print)
    (table,) = await lua.run("many = table.create(100, ('x'):rep(2^20)) return many")
    with pytest.raises(LuaError, match="memory limit"):
        lua.vm.entries(table)
    assert "memory limit" in await lua.error("return unpack(many)")
    assert "memory limit" in await lua.error("host(unpack(many))")


async def test_finalizers_never_run(lua):
    program = """
        local metatable = {__gc = function() print('finalized') end}
        table.clone(setmetatable({}, metatable))
        collectgarbage()
        return type(metatable.__gc)
    """
    assert (await lua.run(program), lua.printed) == ((b"function",), [])


async def test_the_host_runs_no_metamethod(lua):
    program = """
        local function trap() print('ran') end
        local traps = {__index = trap, __newindex = trap, __len = trap, __pairs = trap,
            __tostring = trap, __eq = trap, __lt = trap}
        library = setmetatable({}, traps)
        setmetatable(_G, traps)
        return setmetatable({a = library}, traps)
    """
    vm, (table,) = lua.vm, await lua.run(program)
    assert (vm.to_json(table), vm.to_python(table)) == (b'{"a":{}}', {b"a": {}})
    assert (list(vm.entries(table)), vm.get_global("absent")) == ([b"a"], None)
    vm.define("library.deep.f", print)
    vm.set_global("fresh", [table])
    assert "fresh" in vm.global_names()
    assert lua.printed == []


async def test_trusted_chunks_are_limited_too(new_sandbox):
    lua = new_sandbox(seconds=0.02)
    await lua.run("setmetatable(_G, {__index = function() while true do end end})")
    with pytest.raises(LuaError, match="time limit"):
        lua.vm.load_trusted(b"return (...).env.absent", "glue.lua")


async def test_handles_outlive_the_coroutine_that_passed_them(lua):
    kept, numbers = [], itertools.count()
    lua.vm.define("keep", lambda table: kept.append(table) or {"n": next(numbers)})
    await lua.run("for i = 1, 200 do coroutine.wrap(keep)({i}) collectgarbage() end")
    gc.collect()
    assert [lua.vm.to_python(table) for table in kept] == [[i] for i in range(1, 201)]


async def test_nothing_reachable_from_a_script_is_a_python_object(lua):
    lua.vm.define("host.fail", lambda: 1 / 0)
    program = """
        local seen, foreign = {}, 0
        local function visit(value)
            if value == nil or seen[value] then return end
            seen[value] = true
            if type(value) == 'userdata' then foreign += 1 end
            if type(value) == 'function' then visit(getfenv(value)) end
            if type(value) == 'table' then for k, v in next, value do visit(k) visit(v) end end
            visit(getmetatable(value))
        end
        visit({_G, '', getfenv(0), {pcall(host.fail)}})
        return foreign, seen.python, seen.popen, seen.getupvalue
    """
    assert await lua.run(program) == (0, None, None, None)


async def test_keyboard_interrupt_passes_through_pcall(lua):
    def interrupt():
        raise KeyboardInterrupt

    lua.vm.define("interrupt", interrupt)
    with pytest.raises(KeyboardInterrupt):
        await lua.run("print(pcall(coroutine.wrap(interrupt)))")
    assert (lua.printed, await lua.run("return 1")) == ([], (1,))
