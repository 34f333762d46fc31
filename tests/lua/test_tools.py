import re
import shutil

from spyweb_hookrunner.bindings import GLOBALS
from spyweb_hookrunner.cdp.binding import METHODS
from spyweb_hookrunner.luau import check_syntax
from tests.support.project import REPOSITORY
from tests.support.web import listing

URL = "http://shop.test/"


def test_the_examples_pass_their_tests(project):
    for name in ("jobs", "server", "shared"):
        shutil.copytree(REPOSITORY / name, project.root / name)
    assert "Config OK" in project.spyweb("check", "config").stdout
    assert "(8) Passed; (0) Failed" in project.spyweb("test").stdout
    assert not (project.root / "data").exists()


def test_the_test_runners_output(project):
    project.job(name="My Job", url=URL, enabled=False)
    project.write("jobs/shop/hooks.lua", 'function helper() return notify("a", "b") end')
    project.write(
        "jobs/shop/tests.lua",
        """function test_b() spyweb.assert_eq(1, 2, "why") end
        function test_a() notify = function() return 5 end assert(helper() == 5) store_set("k", 1) end
        function test_c() assert(not helper() and not store_get("k")) end""",
    )
    done = project.spyweb("test", expect=1)
    assert done.stdout.startswith(
        f"\nTests for My Job (3)\n{'-' * 60}\n  test {'test_a':<32} ... OK\n"
    )
    assert re.search(
        r"Test Result: FAILED. \(2\) Passed; \(1\) Failed; Finished in [\d.]+m?s\n$", done.stdout
    )
    assert done.stderr.startswith(
        "FAILED\n\nfailures:\n\n---- test_b stdout ----\nassertion failed"
    )
    assert "Test Result: PASSED. (1) Passed" in project.spyweb("test", "my_job", "_c").stdout
    project.spyweb("test", "typo", expect=1)


def test_server_tests_share_a_database_and_a_live_server(project):
    project.write(
        "server/init.lua", 'function post:add() return "" .. global_store_incr("n", 0, 1) end'
    )
    project.write("server/tests.lua", 'require("server.tests.adding")')
    project.write(
        "server/tests/adding.lua",
        """local base = "http://127.0.0.1:" .. SERVER_PORT
        function test_1() assert(http_post(base .. "/api/v/add", "").body == "1") end
        function test_2() assert(post.add({}) == "2" and http_get(base .. "/api/jobs").status == 404) end""",
    )
    assert "(2) Passed" in project.spyweb("test", "SERVER", SPYWEB_API_KEY="k").stdout
    project.write("server/tests.lua", "oops(")
    assert "server/tests.lua:1" in project.spyweb("test", expect=1).stderr


def test_check_compiles_lua_and_runs_none(folder):
    folder.job(url=URL)
    folder.write("jobs/shop/hooks.lua", 'require("helper") fs_overwrite("ran.txt", "")')
    folder.write("jobs/shop/tests.lua", "function test_a() end\ntest_b = function() end")
    folder.write("server/init.lua", "")
    lines = folder.spyweb("check", "config").stdout.splitlines()
    assert [line for line in lines if not line.startswith("Note:")] == [
        "Found 1 job(s):",
        "  [enabled] shop (hooks.lua, tests.lua (2 tests))",
        "  ✓ server/init.lua",
        "Config OK",
    ]
    assert not (folder.root / "jobs/shop/ran.txt").exists()
    folder.write("helper.lua", "return 1".encode("utf-16"))
    assert "save it as UTF-8" in folder.spyweb("check", "config", expect=1).stderr
    folder.write("helper.lua", "\n\nlocal = 1")
    assert "helper.lua:3" in folder.spyweb("check", "config", expect=1).stderr


def test_debug_runs_hooks_beside_the_owner_and_shows_the_stages(project, web):
    web["/chosen"] = listing("a")
    project.job(url=web.url, enabled=False)
    project.write(
        "jobs/shop/hooks.lua",
        f"""function on_start(queue) queue.urls = {{ "{web.url}/chosen", "{web.url}" }} end
        function before_store() store_set("debugged", "yes") end""",
    )
    project.start()
    output = project.spyweb("debug", "shop").stdout
    assert f"Fetching URL: {web.url}/chosen" in output
    assert "The cycle was ended by before_store" in output
    assert re.search(r"before_store +success +[\d.]+ ms +\d+ KiB +0\nstore +inactive", output)
    assert project.sql("SELECT key FROM lua_user") == [("shop:debugged",)]


def test_types_describe_every_global(folder):
    folder.spyweb("types")
    annotations = (folder.root / "spyweb-types.lua").read_text()
    check_syntax(annotations.encode(), "spyweb-types.lua")
    assert "---@param headers? table\n---@return Response?\n" in annotations
    assert "spyweb-types.lua" in (folder.root / ".luarc.json").read_text()
    folder.write(".luarc.json", '{"hint.enable": true}')
    assert "Add these settings" in folder.spyweb("types").stdout
    assert (folder.root / ".luarc.json").read_text() == '{"hint.enable": true}'

    folder.job(url=URL)
    names = re.findall(r"^function ([\w.]+)\(", annotations, re.MULTILINE)
    assert names == [each.name for each in [*GLOBALS, *METHODS] if ":" not in each.name]
    checks = " ".join(f'assert(type({name}) == "function", "{name}")' for name in names)
    folder.write("jobs/shop/tests.lua", f"function test_all_exist() {checks} end")
    assert "(1) Passed" in folder.spyweb("test").stdout
