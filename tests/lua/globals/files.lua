local eq = spyweb.assert_eq

function test_files_are_in_home_or_shared()
    fs_overwrite("out/a.JSON", "1")
    fs_append("out/a.JSON", 2)
    fs_overwrite("shared/both.txt", "shared")
    eq({ fs_read("out/a.JSON"), fs_read("both.txt"), fs_read("none.csv") }, { "12", "shared" })
    fs_overwrite("both.txt", "own")
    eq({ fs_read("both.txt"), fs_read("shared/both.txt") }, { "own", "shared" })
    eq(fs_read_binary("logo.png"), "\137PNG\0")
end

function test_nothing_else_can_be_reached()
    for _, path in { "/etc/hosts.txt", "../other/a.txt", "a/../../a.txt", "..\\a.txt", "hooks.lua", "config.toml", "leak.txt", "alias.txt" } do
        assert(not pcall(fs_read_binary, path), path)
        assert(not pcall(fs_overwrite, path, ""), path)
    end
    assert(not pcall(fs_read, "logo.png") and not pcall(require, "..outside") and not pcall(require, "/etc/passwd"))
end

function test_log_lines_have_the_time()
    log("first")
    assert(fs_read("hooks.log"):find("^%[%d+%-%d%d%-%d%d %d%d:%d%d:%d%d%]: first\n$"))
end

function test_large_files_rotate()
    fs_overwrite("big.notes.csv", "not a rotation")
    for turn = 1, 8 do fs_append("big.csv", string.rep(turn, 6 * 2^20)) end
    eq(fs_read("big.csv"), string.rep(8, 6 * 2^20))
end

function test_modules_come_from_home_then_the_root_then_shared()
    eq({ require("where"), require("lib.db"), (require("common")) }, { "home", "lib/db/init.lua", "shared" })
    eq(require("plugins." .. "late"), "computed")
    assert(not pcall(require, "config"))
end

function test_the_environment_and_the_engine()
    eq({ env_get("TOKEN"), env_get("SPYWEB_TOKEN"), env_get("PATH"), env_get("NATS_URL") }, { "t", "t" })
    eq({ engine.lua_version, engine.storage, engine.version }, { "luau", "sqlite", "1.6.0" })
    notify("No desktop", "so nothing happens")
    local before = os.clock()
    sleep(20.5)
    assert(os.clock() - before >= 0.015)
    assert(not pcall(queue_push, "http://shop.test/"))
end
