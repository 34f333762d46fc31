import pytest

RESULTS = [
    ("0.1 + 0.2, 1e15, 1e20, 1e21, 1e-6, 1e-7, 0/0, -1/0, 5e-324",
     "0.30000000000000004 1000000000000000 100000000000000000000 "
     "1e+21 0.000001 1e-07 nan -inf 5e-324"),
    ("typeof({}), _VERSION, _G.print == print, unpack({1, 2})", "table Luau true 1 2"),
    ("xpcall(error, function(e) return e .. '!' end, 'x')", "false x!"),
    ("xpcall(math.max, print, 1, 2)", "true 2"),
    ("pcall(error, 'stack overflow')", "false stack overflow"),
    ("loadstring('local a = ... a += 1 return a')(1), loadstring('x =', '=name')",
     "2 nil name:1: unexpected symbol near <eof>"),
    ("setfenv(loadstring('return x'), {x = 4})(), getfenv() == _G, getfenv(pcall) == _G",
     "4 true true"),
    ("gcinfo() > 0, collectgarbage('count') > 0", "true true"),
    ("('%s %d %5.2f %x %X %%'):format(2^53, 3.7, 1, 255.0, -1)",
     "9007199254740992 3  1.00 ff FFFFFFFFFFFFFFFF %"),
    (r"('%*|%-3s|%q|%c'):format(nil, 'a', 'a\1\"', 65), #('%s'):format('a\0b')",
     'nil|a  |"a\1\\""|A 3'),
    ("('a=1, b=2'):gsub('(%w)=(%w)', function(k, v) return k == 'a' and v / 3 end)",
     "0.3333333333333333, b=2 2"),
    ("('abc'):gsub('%w', string.upper, 2), ('abc'):gsub('x', print), ('a'):gsub('a', {a = 1})",
     "ABc abc 1 1"),
    ("table.concat(('a,,b,'):split(), '|'), #(''):split(), "
     "#('abc'):split(''), ('a.b'):split('.')[2]",
     "a||b| 1 3 b"),
    ("string.packsize('jTl'), string.unpack('>I2sd', string.pack('>I2sd', 258, 'ab', 0.5))",
     "16 258 ab 0.5 17"),
    ("table.concat({1e15, 'a', 0.1 + 0.7}, ' '), table.concat({1, 2, 3}, '', 2, 2)",
     "1000000000000000 a 0.7999999999999999 2"),
    ("table.find({4, 5, 4}, 4, 2), table.find({}, 1), table.maxn({[7] = 1}), table.getn({1})",
     "3 nil 7 1"),
    ("table.concat(table.move({1, 2, 3}, 1, 3, 2)), table.concat(table.move({1, 2, 3}, 2, 3, 1))",
     "1123 233"),
    ("table.concat(table.create(3, 'x')), select('#', table.remove({1}, 5)), table.remove({1, 2})",
     "xxx 0 2"),
    ("table.clone(setmetatable({}, {__index = {a = 1}})).a, table.foreachi({5}, math.max)", "1 5"),
    ("table.isfrozen(table.freeze({})), "
     "getmetatable(table.freeze({})), table.foreach({a = 1}, type)",
     "true nil string"),
    ("math.round(2.5), math.round(-2.5), math.round(0.49999999999999994), math.sign(-3)",
     "3 -3 0 -1"),
    ("math.clamp(5, 1, 3), math.lerp(2, 4, 0.5), math.map(1, 0, 2, 10, 20), math.log10(1000)",
     "3 3 15 3"),
    ("math.isnan(0/0), math.isinf(-1/0), math.isfinite(0/0), math.random(4, 4)",
     "true true false 4"),
    ("bit32.countlz(1), bit32.countlz(0), bit32.countrz(8), bit32.countrz(0), bit32.byteswap(1)",
     "31 32 3 32 16777216"),
    ("utf8.char(72, 233, 8364, 128512), utf8.codepoint('é€😀', 1, -1)", "Hé€😀 233 8364 128512"),
    (r"utf8.len('aé€'), ('é€'):match(utf8.charpattern), utf8.len('a\xC0\x80')", "3 é nil 2"),
    ("utf8.offset('aé€', 3), utf8.offset('aé€', -1), utf8.offset('aé', 0, 3), utf8.offset('a', 3)",
     "4 4 2 nil"),
    ("os.time({year = 2024, month = 2, day = 29, hour = 0}), "
     "os.time({year = 1970, month = 13, day = 1})",
     "1709164800 31579200"),
    ("os.date('!%Y-%m-%d', 86400), os.time(os.date('!*t', 1234567890))", "1970-01-02 1234567890"),
    ("os.date('!%H %Z %%Z', 0), os.date('%Z'):find('^[%w+-]+') ~= nil", "00 GMT %Z true"),
    ("select('#', assert(1, nil, nil)), assert('a', 'b')", "3 a b"),
    (r"json_decode('\u{FEFF}[7]')[1]", "7"),
    ("coroutine.running(), coroutine.isyieldable(), coroutine.wrap(coroutine.isyieldable)()",
     "nil false true"),
    ("io, package, debug, dofile, loadfile, load, python, os.execute, os.getenv, string.dump",
     "nil nil nil nil nil nil nil nil nil nil"),
]  # fmt: skip


@pytest.mark.parametrize(("expressions", "expected"), RESULTS)
async def test_library_result(lua, expressions, expected):
    assert await lua.shown(f"return {expressions}") == expected


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("buffer.create(1)", "the buffer library is not supported"),
        ("vector.create(1, 2, 3)", "the vector library is not supported"),
        ("math.noise(1)", "math.noise is not supported"),
        ("assert(false)", "assertion failed!"),
        ("assert(nil, 'why')", "why"),
        ("newproxy()", "newproxy is not supported"),
        ("collectgarbage('stop')", "collectgarbage('stop') is not supported"),
        ("table.freeze({}).x = 1", "attempt to modify a readonly table"),
        ("table.insert(table.freeze({}), 1)", "attempt to modify a readonly table"),
        ("table.insert(nil, 1)", "invalid argument #1 to 'insert' (table expected, got nil)"),
        ("string.format('%d')", "missing argument #2 to 'format'"),
        ("string.pack('c2000000000', '')", "the sizes in the format are too large"),
        ("for _ in utf8.codes('\\xFF') do end", "invalid UTF-8 code"),
        ("math.random(0)", "invalid argument #1 to 'random' (interval is empty)"),
        ("coroutine.yield()", "attempt to yield from outside a coroutine"),
        ("local f = coroutine.wrap(os.time) f() f()", "cannot resume dead coroutine"),
        ("setfenv(pcall, {})", "'setfenv' cannot change environment of given object"),
    ],
)
async def test_library_error(lua, statement, expected):
    assert await lua.error(statement) == f"hooks.lua:1: {expected}"


async def test_insert_shifts_only_inside_the_list(lua):
    program = """
        local t = {'b'}
        table.insert(t, 1, 'a') table.insert(t, 'c') table.insert(t, 9, 'z')
        local before = table.concat(t, '', 1, 3) .. t[9]
        table.clear(t)
        return before, next(t)
    """
    assert await lua.shown(program) == "abcz nil"


async def test_coroutines_pass_values_and_close(lua):
    program = """
        local co = coroutine.create(function(a) error(coroutine.yield(a + 1), 0) end)
        local idle = coroutine.create(print)
        local _, first = coroutine.resume(co, 1)
        local _, problem = coroutine.resume(co, 'bad')
        return first, problem, coroutine.close(idle), coroutine.status(idle), coroutine.close(co)
    """
    assert await lua.shown(program) == "2 bad true dead false bad"


async def test_each_vm_has_its_own_random_sequence(lua, new_sandbox):
    expected = await lua.shown("math.randomseed(7) return math.random()")
    await lua.run("math.randomseed(7)")
    await new_sandbox().run("math.randomseed(8) math.random()")
    assert await lua.shown("return math.random()") == expected


async def test_functions_added_to_string_become_methods(lua):
    assert (
        await lua.shown("function string.twice(s) return s .. s end return ('a'):twice()") == "aa"
    )


async def test_replacing_every_builtin_leaves_the_runtime_working(lua):
    lua.modules["m"] = "return 0.1 + 0.2"
    program = """
        local G, dump, require, defer, pcall, clear = _G, dump, require, defer, pcall, table.clear
        getmetatable('').__index = nil
        for _, library in {string, table, math, coroutine, os, G} do clear(library) end
        defer(function() G.cleaned = true end)
        for _, v in {1} do return `{require('m')}`, dump({v}), pcall(require, 'absent') end
    """
    assert await lua.run(program) == (
        b"0.30000000000000004",
        b"{\n  [1] = 1,\n}",
        False,
        b"hooks.lua:6: module 'absent' not found",
    )
    assert lua.vm.global_names() == ["cleaned"]
