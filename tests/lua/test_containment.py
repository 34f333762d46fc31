"""A runaway script ends with an error in its own job, and others carry on."""

import contextlib

import psutil
import pytest

from tests.support.programs import is_alive
from tests.support.waiting import wait_until
from tests.support.web import listing

RUNAWAYS = {
    "loop": ("while true do end", "time limit exceeded"),
    "recursion": ("local function f() return 1 + f() end f()", "stack overflow"),
    "hog": (
        'local t = {} while true do t[#t + 1] = string.rep("x", 1e6) .. #t end',
        "memory limit",
    ),
}
WRAPPERS = {
    "bare": "{}",
    "pcall": "while true do pcall(function() {} end) end",
    "coroutine": "while true do coroutine.resume(coroutine.create(function() {} end)) end",
}
SLOW_PATTERN = 'local _ = string.rep("a", 3000):find(".-.-.-.-b")'


def scripted(project, web, name, body, **config):
    project.job(name, url=f"{web.url}/{name}", **config)
    project.write(
        f"jobs/{name}/hooks.lua", f"function before_fetch(request)\n{body}\nreturn request end"
    )


@pytest.fixture(autouse=True)
def pages(web):
    web["*"] = listing("a")


def test_each_runaway_ends_with_an_error_at_its_line(project, web):
    for kind, (code, _) in RUNAWAYS.items():
        for place, wrapper in WRAPPERS.items():
            limit = 1 if kind == "loop" else 60
            scripted(
                project,
                web,
                f"{kind}_{place}",
                wrapper.format(code),
                lua_time_limit=limit,
            )
    monitor = project.start()
    for kind, (_, cause) in RUNAWAYS.items():
        for place in WRAPPERS:
            [problem] = monitor.wait_for_health("warning", f"{kind}_{place}")["problems"]
            assert f"jobs/{kind}_{place}/hooks.lua:2: {cause}" in problem
            assert monitor.titles(f"{kind}_{place}") == ["a"]


def lua_processes(parent):
    found = []
    for child in parent.children():
        with contextlib.suppress(psutil.Error):
            found += [child] if "spyweb_hookrunner" in child.cmdline() else []
    return found


def test_a_neighbour_keeps_its_schedule_and_its_globals_while_a_loop_runs(project, web):
    scripted(project, web, "loop", 'print("looping") while true do end', lua_time_limit=3600)
    scripted(project, web, "neighbour", 'n = (n or 0) + 1 print("round " .. n)', interval=1)
    project.write("server/init.lua", 'function get:ping() return "pong" end')
    monitor = project.start()
    wait_until(lambda: "looping" in monitor.log and "round 4" in monitor.log)
    assert monitor.job("loop")["running"]
    assert monitor.request("/api/v/ping").body == b"pong"


def test_a_stuck_pattern_is_killed_and_interrupted_jobs_start_again(project, web):
    scripted(project, web, "stuck", SLOW_PATTERN, lua_time_limit=1)
    scripted(project, web, "victim", 'if global_store_incr("tries", 0, 1) == 1 then sleep(1e9) end')
    monitor = project.start()
    [first] = wait_until(lambda: lua_processes(psutil.Process(monitor.process.pid)))

    assert "ran past the time limit" in monitor.wait_for_health("failing", "stuck")["problems"][0]
    assert not first.is_running()
    monitor.wait_for_health("ok", "victim")
    assert monitor.titles("victim") == ["a"]


def test_run_makes_up_an_interrupted_round(project, web):
    scripted(project, web, "stuck", SLOW_PATTERN, lua_time_limit=1)
    scripted(project, web, "victim", 'if global_store_incr("tries", 0, 1) == 1 then sleep(1e9) end')
    assert project.new_titles(expect=1) == ["a"]


def test_a_limit_on_one_item_keeps_the_verdicts_on_others(project, web):
    web["/"] = listing("drop", "loop", "keep", "drop2")
    project.job(url=web.url, lua_time_limit=0.5)
    project.write(
        "jobs/shop/hooks.lua",
        """function filter_item(item)
            while item.fields.title == "loop" do end
            return item.fields.title == "keep" and item
        end""",
    )
    assert project.new_titles() == ["loop", "keep"]


def test_an_endless_write_is_rolled_back_and_others_store_their_items(project, web):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    scripted(project, web, "sql", f'db_exec("CREATE TABLE t AS {endless}")')
    project.job(url=web.url)
    assert "ran past the limit of 5 s" in project.spyweb("run").stderr
    assert project.stored() == project.stored("sql") != []
    assert project.sql("SELECT name FROM sqlite_master WHERE name = 't'") == []


def test_lua_processes_end_with_their_last_job_and_with_their_parent(project, web):
    scripted(project, web, "shop", "")
    monitor = project.start()
    parent = psutil.Process(monitor.process.pid)
    monitor.wait_for_health("ok")
    assert len(lua_processes(parent)) == 1
    (project.root / "jobs/shop/hooks.lua").unlink()
    wait_until(lambda: not lua_processes(parent))

    scripted(project, web, "shop", f'print("stuck now") {SLOW_PATTERN}')
    wait_until(lambda: "stuck now" in monitor.log)
    [child] = lua_processes(parent)
    monitor.kill()
    wait_until(lambda: not is_alive(child))
