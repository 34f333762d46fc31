"""What hooks can see and do across a cycle, a round and a reload."""

import json

import pytest

from tests.support.waiting import wait_until
from tests.support.web import Reply, Web, listing


@pytest.fixture
def scripted(project, web):
    web["/"] = listing("a", "b")

    def write(source, **config):
        project.job(**{"url": web.url, "webhook": {"url": f"{web.url}/hook"}, **config})
        project.write("jobs/shop/hooks.lua", "local eq = spyweb.assert_eq\n" + source)

    return write


def clean_run(project):
    """What the scripts printed, given that none of them failed."""
    done = project.spyweb("run", "--json")
    assert "failed" not in done.stderr
    return [line for line in done.stderr.splitlines()[:-1] if not line.startswith("[")]


def test_ctx(scripted, project):
    scripted(
        """
        function before_fetch(request, ctx)
            eq({ ctx.worker_id, ctx.last_fetch, ctx.shared, ctx.mine }, { 1, nil, {} })
            for _, key in { "worker_id", "last_fetch", "selector_matches", "telemetry" } do
                assert(not pcall(function() ctx[key] = 1 end))
            end
            ctx.shared, ctx.mine = { started = os.clock() }, true
            return request
        end
        function after_fetch(result, ctx)
            assert(result == ctx.last_fetch and result.ok and result.request.method == "GET")
            assert(result.response.headers["Content-Type"] and dump(result):find("status = 200"))
            return result
        end
        function after_extract(items, ctx)
            eq({ #items, ctx.selector_matches, items[1].matches }, { 1, 2, { "a" } })
            items[1].matches = { "edits are ignored" }
            return items
        end
        function on_finally(ctx)
            local telemetry, ran = ctx.telemetry, {}
            assert(ctx.mine and os.clock() >= ctx.shared.started and telemetry.total_duration_ms > 0)
            assert(telemetry.job_name == "shop" and math.abs(telemetry.start_time - os.time()) < 60)
            for _, stage in telemetry.stages do
                assert(telemetry.map[stage.name] == stage and stage.duration_ms >= 0)
                if stage.status == "success" then table.insert(ran, `{stage.name}:{stage.type}`) end
            end
            assert(#telemetry.stages == 14 and telemetry.map.after_fetch.lua_mem_bytes > 0)
            print(table.concat(ran, " "))
        end""",
        keywords=["a"],
        search_fields=["title"],
    )
    assert clean_run(project) == [
        "before_fetch:hook fetch:internal after_fetch:hook extract:internal after_extract:hook "
        "filter:internal store:internal notify:internal webhook:internal"
    ]
    [(record,)] = project.sql("SELECT json FROM records")
    assert json.loads(record)["match_key"] == ["a"]


def test_before_fetch_shapes_the_request_and_secrets_stay_with_their_site(scripted, project, web):
    with Web() as other:
        other["/"] = listing("c")
        scripted(
            f"""function before_fetch(request, ctx)
                eq(request.headers["X-Config"], "secret")
                request.headers["user-agent"], request.headers["X-Hook"] = "mine", env_get("NONE") or 7
                request.method, request.body = "put", "data"
                if ctx.worker_id == 2 then request.url = "{other.url}" end
                return request
            end""",
            workers=2,
            headers={"X-Config": "secret"},
        )
        clean_run(project)
    for [request], secret in ((web.at("/"), "secret"), (other.requests, None)):
        assert (request.method, request.body, request.headers["X-Hook"]) == ("PUT", b"data", "7")
        assert (request.headers.get_all("User-Agent"), request.headers["X-Config"]) == (
            ["mine"],
            secret,
        )


def test_a_hook_can_make_conditional_requests(scripted, project, web):
    fresh = Reply(listing("a"), headers={"ETag": "v1"})
    web["/"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else fresh
    scripted("""
        function before_fetch(request)
            request.headers["If-None-Match"] = fs_read("etag.txt")
            return request
        end
        function after_fetch(result)
            print(result.response.status)
            if result.ok then fs_overwrite("etag.txt", result.response.headers["ETag"]) end
            return result
        end""")
    assert clean_run(project) + clean_run(project) == ["200", "304"]


def test_keywords_test_what_hooks_made(scripted, project):
    scripted(
        """function override_extract(_, ctx)
            return { { fields = { title = "Oak" } }, { fields = { title = "Elm" } } }
        end
        function before_store(items, ctx) print(ctx.selector_matches, #items, items[1].matches[1]) end""",
        keywords=["oak"],
    )
    assert clean_run(project) == ["2\t1\toak"]


def test_the_payload_has_both_spellings_and_sends_one(scripted, project, web):
    scripted(
        """function before_webhook(payload, ctx)
            local item = payload.items[1]
            eq({ item.fields.title, item.matches, item.keywords }, { "a", { "a" }, { "a" } })
            item.fields.link = nil
            payload.hits = select(2, ctx.last_fetch.response.body:gsub("h2", ""))
            return payload
        end""",
        keywords=["a"],
        search_fields=["title"],
    )
    clean_run(project)
    assert web.at("/hook")[0].json == {
        "job_name": "shop",
        "item_count": 1,
        "items": [{"title": "a", "keywords": ["a"]}],
        "hits": 4,
    }


def test_deferred_callbacks_run_when_each_hook_call_ends(scripted, project):
    scripted("""
        function filter_item(item)
            defer(function() print("closed", item.fields.title) end)
            defer(function() sleep(1) print("first") end)
        end
        function on_finished() print((pcall(defer, print))) end""")
    assert clean_run(project) == ["first", "closed\ta", "first", "closed\tb", "false"]


@pytest.mark.parametrize(
    ("on_start", "paths"),
    [
        ('queue.urls = { WEB .. "/x" }', ["/x", "/more"]),
        ('table.insert(queue.urls, WEB .. "/x")', ["/", "/x", "/more"]),
        ("queue.urls = {}", []),
        ("queue.urls = nil", ["/", "/more"]),
        ("queue.urls = { 1 }", ["/", "/more"]),
        ("queue.urls = table.create(10001, WEB)", ["/", "/more"]),
        ('queue.urls = {} error("boom")', ["/", "/more"]),
    ],
)
def test_the_queue_is_the_scripts_to_fill(on_start, paths, scripted, project, web):
    web["*"] = listing("a")
    scripted(
        f"""WEB = "{web.url}"
        function on_start(queue) {on_start} end
        function after_extract() queue_push(WEB .. "/more") end
        function on_finished(queue) print(queue.processed, queue.failed, queue.pushed, queue.duplicates) end""",
        urls=[f"{web.url}/"],
    )
    totals = f"{len(paths)}\t0\t{min(len(paths), 1)}\t{max(len(paths) - 1, 0)}"
    assert totals in project.spyweb("run").stdout
    assert [request.path for request in web.requests] == paths


def test_eight_workers_claim_each_row_once_and_count_without_a_race(scripted, project, web):
    web["*"] = lambda request: listing(request.path[1:])
    scripted(
        """db_exec([[CREATE TABLE work (id INTEGER PRIMARY KEY, worker);
            WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 1000)
            INSERT INTO work (id) SELECT i FROM n]])
        function before_fetch(request, ctx)
            request.url ..= db_query([[UPDATE work SET worker = ?
                WHERE id = (SELECT min(id) FROM work WHERE worker IS NULL) RETURNING id]], { ctx.worker_id })[1].id
            store_set("count", (store_get("count") or 0) + 1)
            return request
        end""",
        urls=[f"{web.url}/"] * 1000,
        workers=8,
        webhook=None,
    )
    clean_run(project)
    assert sorted(int(request.path[1:]) for request in web.requests) == list(range(1, 1001))
    assert project.sql("SELECT count(DISTINCT worker) FROM work") == [(8,)]
    assert project.sql("SELECT * FROM lua_user") == [("shop:count", "1000")]


def test_a_wait_lets_other_workers_run(scripted, project):
    scripted(
        """arrived = 0
        function before_fetch()
            arrived += 1
            while arrived < 4 do sleep(1) end
        end
        function on_finished() print(arrived) end""",
        workers=4,
    )
    assert clean_run(project) == ["4"]


def test_a_page_can_come_from_a_rendering_service(scripted, project, web):
    web["/render"] = "<script>x</script>" + listing("a", "a", "b")
    scripted(
        f"""function override_fetch(request)
            local response, problem = http_get("{web.url}/render?page=" .. request.url)
            return response or {{ error = problem.error }}
        end
        function after_fetch(result)
            result.response.body = result.response.body:gsub("<script.-</script>", "")
            return result
        end
        function after_extract(items, ctx)
            eq({{ ctx.telemetry.map.fetch.status, #items }}, {{ "inactive", 3 }})
            for _, item in ipairs(items) do fs_append("rows.csv", ("%s\\n"):format(item.fields.title)) end
            return items
        end
        function before_store(items) return os.date("*t").hour < 24 and items end
        function on_finished()
            for _, row in db_query("SELECT json FROM records WHERE job_id = ?", {{ "shop" }}) do
                print(json_decode(row.json).fields.title)
            end
        end""",
        url="app://placeholder",
    )
    assert clean_run(project) == ["a", "b"]
    assert (project.root / "jobs/shop/rows.csv").read_text() == "a\na\nb\n"


def test_workers_pick_their_own_pages_and_tally_a_round_in_globals(scripted, project, web):
    web["/1"] = web["/2"] = listing("a")
    scripted(
        """function before_fetch(request, ctx)
            request.url = if ctx.worker_id < 3 then `{request.url}/{ctx.worker_id}` else "nonsense"
            return request
        end
        function on_finally(ctx)
            local fetch = ctx.telemetry.map.fetch
            _G.tally = _G.tally or { success = 0, error = 0 }
            _G.tally[fetch.status] += 1
            eq(fetch.error ~= nil, ctx.worker_id == 3)
        end
        function on_finished(queue) print(json_encode(tally), queue.failed) end""",
        workers=3,
    )
    done = project.spyweb("run", expect=1)
    assert '{"error":1,"success":2}\t1' in done.stdout
    assert "on_finally" not in done.stderr


def test_globals_last_until_a_reload_and_a_bad_edit_keeps_the_last_good_script(scripted, project):
    scripted(
        'local tag = require("tag") n = 0 function on_finished() n += 1 print(tag .. n) end',
        interval=1,
    )
    project.write("tag.lua", 'return "old"')
    monitor = project.start()
    wait_until(lambda: "old2" in monitor.log)

    project.write("tag.lua", "\nreturn (")
    assert "tag.lua:2" in monitor.wait_for_health("broken")["problems"][0]
    assert monitor.get("/api/jobs")[0]["broken"]
    rounds = monitor.log.count("\nold")
    wait_until(lambda: monitor.log.count("\nold") > rounds)
    assert monitor.log.count("old1\n") == 1

    project.write("tag.lua", 'return "new"')
    wait_until(lambda: "new1" in monitor.log)
    monitor.wait_for_health("ok")


def test_a_job_never_runs_without_its_hooks(scripted, project, web):
    scripted('error("not today")')
    assert "jobs/shop/hooks.lua:2: not today" in project.spyweb("run", expect=1).stderr
    assert web.requests == []


def test_an_alert_that_the_hook_fails_on_is_held_until_the_script_changes(scripted, project, web):
    source = (
        'function before_webhook(payload) assert(payload.items[1].title ~= "{}") return payload end'
    )
    scripted(source.format("a"))
    project.spyweb("run", expect=1)
    web["/"] = listing("c")
    project.spyweb("run", expect=1)
    assert web.alerted_titles() == ["c"]

    scripted(source.format("nothing"))
    project.spyweb("run")
    assert web.alerted_titles() == ["c", "a", "b"]


@pytest.mark.parametrize("hook", ["before_notify", "before_webhook"])
def test_a_kill_after_storing_loses_no_alert_and_sends_none_unhooked(hook, scripted, project, web):
    web["/gate"] = web.stall
    scripted(f"""
        function before_notify(items) {f'http_get("{web.url}/gate")' * (hook == "before_notify")} end
        function before_webhook(payload) http_get("{web.url}/gate") return {{ hooked = payload.item_count }} end""")
    monitor = project.start()
    wait_until(lambda: web.at("/gate"))
    monitor.kill()
    assert (len(project.stored()), web.at("/hook")) == (2, [])

    web["/gate"] = ""
    project.start()
    wait_until(lambda: web.at("/hook") and not project.sql("SELECT * FROM _spyweb_outbox"))
    assert [request.json for request in web.at("/hook")] == [{"hooked": 2}]


def test_startup_runs_first_and_its_error_stops_the_start(scripted, project):
    scripted('print(global_store_get("ready"))')
    project.write(
        "startup.lua",
        'assert(not pcall(store_get, "k") and not pcall(defer, print)) log("up") global_store_set("ready", "yes")',
    )
    assert clean_run(project) == ["yes"]
    assert (project.root / "startup.log").read_text().endswith("]: up\n")
    project.write("startup.lua", 'error("no")')
    assert "startup.lua:1: no" in project.spyweb("start", "-n", expect=1).stderr
