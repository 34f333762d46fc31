import asyncio
import re

import pytest

from spyweb_hookrunner.luau import LuaError


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("{b = 1, a = {3.0, 0.5, 'é', false}}", '{"a":[3,0.5,"é",false],"b":1}'),
        ("nil", "null"),
        ("{[2] = 'b', [1] = 'a'}", '["a","b"]'),
        ("{[1] = 1, [3] = 3, [0.5] = 0}", '{"0.5":0,"1":1,"3":3}'),
        ("{{}, JSON_EMPTY_ARRAY}", "[{},[]]"),
        ("{a = {{}}}, true", '{"a":[[]]}'),
        ("{0/0, 1/0}", "[null,null]"),
        ("(json_decode('[[],{},null,{\"a\":null}]'))", '[[],{},null,{"a":null}]'),
        ("deep_copy((json_decode('[[],null]')))", "[[],null]"),
        ("setmetatable({}, {__index = {a = 1}, __len = error})", "{}"),
    ],
)
async def test_json_encode(lua, arguments, expected):
    assert await lua.shown(f"return json_encode({arguments})") == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("local t = {} t.t = t", "cycle"),
        ("local t = {coroutine.create(print)}", "cannot encode a"),
        ("local t = {[true] = 1}", "boolean key"),
        ("local t = '\\xFF'", "UTF-8"),
        ("local t = table.create(1000, ('x'):rep(2^20))", "larger than the memory limit"),
        ("local t = {} for _ = 1, 60 do t = {t, t} end", "larger than the memory limit"),
    ],
)
async def test_json_encode_refuses(new_sandbox, value, expected):
    assert expected in await new_sandbox(memory_bytes=2**22).error(f"{value} json_encode(t)")


async def test_json_null_is_a_truthy_userdata(lua):
    program = """local t, problem = json_decode('[null, 18446744073709551615]')
        return #t, type(t[1]), not t[1], t[1], t[2], problem"""
    assert await lua.shown(program) == "2 userdata false null 18446744073709552000 nil"


@pytest.mark.parametrize("text", ["'{'", "('['):rep(900) .. (']'):rep(900)", "(' '):rep(1e7) .. 1"])
async def test_json_decode_returns_its_errors(lua, text):
    assert (await lua.shown(f"return json_decode({text})")).startswith("nil json_decode: ")


async def test_dump(lua):
    program = (
        "local t = {1.5, ['a b'] = 'x\"', c = {}, f = json_decode('null')} t.t = t return dump(t)"
    )
    lines = ["[1] = 1.5,", '["a b"] = "x\\"",', "c = {},", "f = <null>,", "t = <cycle>,"]
    assert await lua.shown(program) == "{\n  " + "\n  ".join(lines) + "\n}"


async def test_copies(lua):
    program = """
        local key = {}
        local t = setmetatable({inner = {}, [key] = 1}, {})
        t.self = t
        local flat, deep = copy(t), deep_copy(t)
        return flat.inner == t.inner, deep.inner == t.inner, deep.self == deep, deep[key],
            getmetatable(flat), getmetatable(deep), copy(false), deep_copy(2)
    """
    assert await lua.shown(program) == "true false true 1 nil nil false 2"


async def test_random(lua):
    raw, digits, same = await lua.run("return random.bytes(3), random.hex(4), random.int(-2, -2)")
    assert (len(raw), same) == (3, -2)
    assert re.fullmatch(rb"[0-9a-f]{8}", digits)
    for call in ("bytes(0)", "hex(65537)", "int(2, 1)", "int(0, 1/0)"):
        assert "invalid argument" in await lua.error(f"random.{call}")


async def test_assertions_compare_deeply(lua):
    await lua.run("local a = {{1}} a.a = a spyweb.assert_eq(a, deep_copy(a))")
    await lua.run("spyweb.assert_ne({1}, {1, 2}) spyweb.assert_ne(1, '1')")
    assert (await lua.error("spyweb.assert_ne({}, {})")).startswith("assertion failed")
    assert await lua.error("\nspyweb.assert_eq(1, 'a', 'why')") == (
        'assertion failed at hooks.lua:2: left == right\n  left: 1\n  right: "a"\n  message: why'
    )


async def test_deferred_callbacks_run_last_in_first_out_despite_errors(lua):
    program = """
        defer(function() print('last') end)
        defer(function() error('cleanup') end)
        defer(function() print('first') defer(function() print('second') end) end)
        error('hook')
    """
    assert await lua.error(program, on_defer_error=lua.printed.append) == "hooks.lua:5: hook"
    assert lua.printed == ["first", "second", "hooks.lua:3: cleanup", "last"]


async def test_on_return_comes_before_deferred_callbacks(lua):
    await lua.run("defer(function() print('later') end) return 1", on_return=lua.printed.append)
    assert lua.printed == [(1,), "later"]


async def test_defer_is_refused_outside_hooks(lua):
    with pytest.raises(LuaError, match=r"^a\.lua:1: defer is only available"):
        await lua.vm.run_file(b"defer(print)", "a.lua")
    assert "defer is only available" in await lua.error("defer(print)", may_defer=False)


async def test_a_callback_that_defers_itself_stops_at_the_limit(lua):
    program = "n = 0 local function again() n += 1 defer(again) end defer(again)"
    await lua.run(program, on_defer_error=lua.printed.append)
    assert lua.vm.get_global("n") == 10_000
    assert lua.printed == ["hooks.lua:1: too many deferred callbacks (limit 10000)"]


async def test_require_caches_all_but_nil(lua):
    lua.modules = {"a.b": "print('a') return false", "bare": "print(...) shared = 1"}
    await lua.run("for _ = 1, 2 do require('a.b') require('bare') end")
    assert lua.printed == ["a", "bare", "bare"]
    assert lua.vm.get_global("shared") == 1


async def test_require_reports_cycles_and_errors_and_can_try_again(lua):
    lua.modules = {"a": "require('b')", "b": "\nrequire('a')", "bad": "\nx = = 1"}
    assert await lua.error("require('a')") == "b.lua:2: cyclic require: module 'a' is still loading"
    assert "bad.lua:2: unexpected symbol" in await lua.error("require('bad')")
    lua.modules["b"] = "return 1"
    assert await lua.run("require('a') return require('b')") == (1,)


async def test_calls_share_one_run_of_a_waiting_module(lua):
    release = asyncio.Event()
    lua.vm.define("wait", release.wait)
    lua.modules["slow"] = "print('loading') wait() return 5"
    main = await lua.function("return require('slow')")
    results = await asyncio.gather(lua.vm.call(main), lua.vm.call(main, on_wait=release.set))
    assert (results, lua.printed) == ([(5,), (5,)], ["loading"])


async def test_a_module_abandoned_while_loading_is_loaded_again(lua):
    lua.vm.define("wait", asyncio.Event().wait)
    lua.modules["slow"] = "wait()"
    waiting = asyncio.Event()
    task = asyncio.create_task(lua.run("require('slow')", on_wait=waiting.set))
    await waiting.wait()
    task.cancel()
    lua.modules["slow"] = "return 2"
    assert await lua.run("return require('slow')") == (2,)
