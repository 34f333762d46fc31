import asyncio

import pytest

from spyweb_hookrunner.luau import LuaError


async def echo(*values):
    """Really suspends, for one turn of the loop."""
    future = asyncio.get_running_loop().create_future()
    future.get_loop().call_soon(future.set_result, values)
    return await future


def refuse():
    raise LuaError("refused")


async def refuse_later():
    await echo()
    refuse()


@pytest.mark.parametrize(
    "program",
    [
        "print(echo('ok'))",
        "print(select(2, pcall(echo, 'ok')))",
        "xpcall(error, function() print(echo('ok')) end)",
        "print(coroutine.wrap(function() coroutine.yield(coroutine.wrap(echo)('ok')) end)())",
        "defer(function() print(echo('ok')) end)",
        "print(require('waits'))",
        "print((('ok'):gsub('.', echo)))",
    ],
)
async def test_a_script_can_wait_anywhere(lua, program):
    lua.vm.define("echo", echo)
    lua.modules["waits"] = "return echo('ok')"
    await lua.run(program)
    assert lua.printed == ["ok"]


async def test_a_file_can_wait_at_top_level(lua):
    lua.vm.define("net.echo", echo)
    await lua.vm.run_file(b"print(net.echo(1, nil, false, nil))", "a.lua")
    assert lua.printed == ["1\tnil\tfalse\tnil"]


async def test_a_sort_comparison_can_call_the_host_but_not_wait(lua):
    lua.vm.define("echo", echo)
    lua.vm.define("less", lambda left, right: left < right)
    assert await lua.shown("local t = {2, 1} table.sort(t, less) return t[1]") == "1"
    assert await lua.error("table.sort({2, 1}, echo)") == (
        "hooks.lua:1: cannot wait or yield inside a table.sort comparison"
    )


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (refuse, "refused"),
        (refuse_later, "refused"),
        (lambda: {}["key"], "KeyError: 'key'"),
        (lambda: [object()], "a Python object cannot be passed to Lua"),
        (lambda: {float("nan"): 1}, "nan cannot be a table key"),
    ],
)
async def test_python_errors_become_strings_with_the_callers_line(lua, function, expected):
    lua.vm.define("host", function)
    assert await lua.shown("\nreturn pcall(host)") == f"false hooks.lua:2: {expected}"
    assert await lua.error("\nreturn host()") == f"hooks.lua:2: {expected}"


@pytest.mark.parametrize(("holds_vm", "total"), [(True, 80), (False, 10)])
async def test_only_a_holding_wait_keeps_other_calls_out(lua, holds_vm, total):
    lua.vm.define("echo", echo)
    lua.vm.define("store", echo, holds_vm=holds_vm)
    main = await lua.function("for _ = 1, 10 do echo() n = store(store(n) + 1) end")
    lua.vm.set_global("n", 0)
    await asyncio.gather(*(lua.vm.call(main) for _ in range(8)))
    assert lua.vm.get_global("n") == total


async def test_on_wait_and_on_run_follow_the_script(lua):
    lua.vm.define("echo", echo)
    lua.vm.define("store", echo, holds_vm=True)
    main = await lua.function("store() echo()")
    lua.runs.clear()
    await lua.vm.call(main, on_wait=lambda: lua.runs.append("wait"))
    assert lua.runs == [True, False, True, False, "wait", True, False]


@pytest.mark.parametrize("holds_vm", [True, False])
async def test_cancelling_abandons_the_script(lua, holds_vm):
    started = asyncio.Event()

    async def forever():
        started.set()
        await asyncio.Event().wait()

    lua.vm.define("forever", forever, holds_vm=holds_vm)
    task = asyncio.create_task(lua.run("defer(print) print(pcall(forever))"))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await lua.run("return 1"), lua.printed) == ((1,), [])


async def test_a_waiting_coroutine_cannot_be_resumed_by_another_call(lua):
    lua.vm.define("echo", echo)
    main = await lua.function("co = co or coroutine.create(echo) return coroutine.resume(co, 1)")
    assert await asyncio.gather(lua.vm.call(main), lua.vm.call(main)) == [
        (True, 1),
        (False, b"cannot resume normal coroutine"),
    ]


async def test_each_call_has_its_own_deferred_callbacks(lua):
    lua.vm.define("echo", echo)
    main = await lua.function(
        "local n = ... defer(function() print(n) end) for _ = 1, n do echo() end"
    )
    await asyncio.gather(lua.vm.call(main, 3), lua.vm.call(main, 1))
    assert lua.printed == ["1", "3"]


async def test_trusted_glue_gives_each_item_a_defer_scope(lua):
    glue = b"""
        local runtime, count = ...
        return function()
            local function judge(item) runtime.env.print(runtime.env.main(item)) end
            runtime.scoped_each(judge, count, { position = 0 }, runtime.env.print)
            return runtime.null, runtime.tostring(1e15)
        end
    """
    await lua.function("local n = ... defer(function() error(n) end) return assert(n ~= 2, 'no')")
    function = lua.vm.load_trusted(glue, "glue.lua", 3)
    null, text = await lua.vm.call(function, may_defer=False, on_defer_error=lua.printed.append)
    assert (lua.vm.is_null(null), text) == (True, b"1000000000000000")
    assert lua.printed == [
        *("true\tno", "hooks.lua:1: 1"),
        *("hooks.lua:1: 2", "2\thooks.lua:1: no"),
        *("true\tno", "hooks.lua:1: 3"),
    ]


def test_data_makes_a_round_trip(lua):
    shared = {"é": [1, 0.5, True]}
    table = lua.vm.to_lua({"a": shared, "b": shared, "big": 2**70, "none": None, "empty": []})
    inner = {"é".encode(): [1, 0.5, True]}
    assert lua.vm.to_python(table) == {b"a": inner, b"b": inner, b"big": 2.0**70, b"empty": []}
    assert lua.vm.to_python(lua.vm.from_json(b'[null, "a"]')) == [None, b"a"]


def test_data_that_contains_itself_is_refused(lua):
    loop = []
    loop.append(loop)
    with pytest.raises(LuaError, match="nested too deeply"):
        lua.vm.to_lua(loop)


async def test_type_names(lua):
    values = await lua.run("return nil, true, 1, 0.5, '', {}, print, (json_decode('null'))")
    names = "nil boolean number number string table function userdata"
    assert " ".join(map(lua.vm.type_name, values)) == names
