"""Each hook of the pipeline, returning a table, nil, a wrong type and an error."""

import json
from dataclasses import dataclass

import pytest

from tests.support.project import Project
from tests.support.web import Reply, Web, free_port, listing

ITEM = '{ fields = { title = "made", n = 1.5, ok = true } }'
MADE = "'<div class=item><h2>made</h2></div>'"


@dataclass
class Case:
    hook: str
    body: str
    # Titles, a letter each but for "made".
    stored: str = "a b"
    alerted: str | None = None
    outcome: str = "success"
    path: str = "/"
    problem: str = ""


def unchanged_by_failure(hook):
    return {
        f"{hook} error": Case(
            hook, 'error("boom")', problem=f"{hook} failed: jobs/{hook}_error/hooks.lua:2: boom"
        ),
        f"{hook} wrong type": Case(
            hook, "return 5", problem=f"{hook} failed: must return a table or nil, got number"
        ),
    }


FAILING = (
    "before_fetch",
    "after_fetch",
    "after_extract",
    "filter_item",
    "before_store",
    "before_notify",
)
CASES = {
    **{name: case for hook in FAILING for name, case in unchanged_by_failure(hook).items()},
    "before_fetch table": Case("before_fetch", 'return { url = value.url .. "other" }', "c"),
    "before_fetch nil": Case("before_fetch", "return nil", ""),
    "before_fetch false": Case("before_fetch", "return false", ""),
    "before_fetch empty": Case("before_fetch", "return {}"),
    "override_fetch table": Case("override_fetch", f"return {{ body = {MADE} }}", "made"),
    "override_fetch failure": Case(
        "override_fetch", 'return { error = "no luck" }', "", outcome="no luck"
    ),
    "override_fetch 500": Case(
        "override_fetch",
        f"return {{ status = 500, body = {MADE} }}",
        "",
        outcome="http status: 500",
    ),
    "override_fetch nil": Case(
        "override_fetch", "return nil", "", outcome="override_fetch hook failed"
    ),
    "override_fetch error": Case(
        "override_fetch", 'error("boom")', "", outcome="override_fetch hook failed"
    ),
    "after_fetch table": Case("after_fetch", f"value.response.body = {MADE} return value", "made"),
    "after_fetch nil": Case("after_fetch", "return nil", ""),
    "after_fetch keeps 500": Case(
        "after_fetch", "return value", "", outcome="http status: 500", path="/500"
    ),
    "after_fetch ends 500": Case(
        "after_fetch", 'assert(not value.ok and value.error.kind == "http")', "", path="/500"
    ),
    "after_fetch mends 500": Case(
        "after_fetch", "value.response.status = 200 return value", "e", path="/500"
    ),
    "after_fetch absorbs": Case(
        "after_fetch",
        'assert(value.error.kind == "connect" and not value.response)',
        "",
        path="refused",
    ),
    "after_fetch replaces": Case(
        "after_fetch", f"return {{ response = {{ body = {MADE} }} }}", "made", path="refused"
    ),
    "after_fetch stands in": Case(
        "after_fetch", f"return {{ body = {MADE} }}", "made", path="refused"
    ),
    "after_fetch fails too": Case(
        "after_fetch", 'error("boom")', "", outcome="connection refused", path="refused"
    ),
    "after_fetch legacy page": Case(
        "after_fetch",
        'value.response.body = value.response.body:gsub("я", "юя") return value',
        "юя",
        path="/1251",
    ),
    "not modified": Case("after_fetch", "return value", "", path="/304"),
    "override_extract table": Case("override_extract", f'return {{ "skipped", {ITEM} }}', "made"),
    "override_extract 500": Case(
        "override_extract", "return {{ fields = { title = value.status } }}", "500", path="/500"
    ),
    "override_extract nil": Case("override_extract", "return nil", ""),
    "override_extract error": Case("override_extract", 'error("boom")', "", problem="boom"),
    "override_extract bad field": Case(
        "override_extract",
        "return {{ fields = { title = {} } }}",
        "",
        problem="'title' must be a string, number or boolean, got table",
    ),
    "after_extract table": Case("after_extract", f"return {{ value[2], {ITEM} }}", "b made"),
    "after_extract none": Case(
        "after_extract", f"assert(#value == 0) return {{ {ITEM} }}", "made", path="/empty"
    ),
    "after_extract empty": Case("after_extract", "return {}", ""),
    "after_extract nil": Case("after_extract", "return nil", ""),
    "filter_item table": Case(
        "filter_item", "value.fields.title = value.fields.title:upper() return value", "A B"
    ),
    "filter_item nil": Case("filter_item", 'return value.fields.title == "b" and value', "b"),
    "filter_item one error": Case(
        "filter_item", 'value.fields.x = 1 assert(value.fields.title == "a")', "b"
    ),
    "before_store table": Case("before_store", "return { value[2] }", "b"),
    "before_store nil": Case("before_store", "return nil", ""),
    "before_notify table": Case("before_notify", "return { value[1] }"),
    "before_notify nil": Case("before_notify", "return nil"),
    "before_webhook table": Case(
        "before_webhook", "table.remove(value.items) return value", alerted="a"
    ),
    "before_webhook nil": Case("before_webhook", "return nil", alerted=""),
    "before_webhook error": Case("before_webhook", 'error("boom")', alerted="", problem="boom"),
    "before_webhook wrong type": Case(
        "before_webhook", 'return "x"', alerted="", problem="got string"
    ),
}

OUTCOME_HOOKS = """
function on_success() store_set("outcome", "success") end
function on_error(message) store_set("outcome", message) end
function on_finally() store_set("outcome", store_get("outcome") .. " then finally") end
"""


@pytest.fixture(scope="module", params=["direct", "serialised"])
def ran(request, tmp_path_factory):
    """One run of a project that has a job for each case."""
    project = Project(tmp_path_factory.mktemp("pipeline"), request.param)
    with Web() as web:
        web["*"], web["/"], web["/other"] = "", listing("a", "b"), listing("c")
        web["/500"], web["/304"] = Reply(listing("e"), 500), Reply(status=304)
        legacy = f"<meta charset=windows-1251>{listing('я')}".encode("cp1251")
        web["/1251"] = Reply(legacy, headers={"Content-Type": "text/html"})
        for name, case in CASES.items():
            job = name.replace(" ", "_")
            url = (
                f"http://127.0.0.1:{free_port()}" if case.path == "refused" else web.url + case.path
            )
            project.job(job, url=url, webhook={"url": f"{web.url}/hook/{job}"})
            project.write(
                f"jobs/{job}/hooks.lua", f"function {case.hook}(value, ctx)\n{case.body}\nend"
            )
            project.write(f"jobs/{job}/defer.lua", OUTCOME_HOOKS)
        project.spyweb("run", expect=1)
        yield project, web


@pytest.mark.xdist_group("pipeline")
@pytest.mark.parametrize("name", CASES)
def test_row(name, ran):
    (project, web), case, job = ran, CASES[name], name.replace(" ", "_")
    assert [fields["title"] for fields in project.stored(job)] == case.stored.split()
    assert (
        web.alerted_titles(f"/hook/{job}")
        == (case.stored if case.alerted is None else case.alerted).split()
    )
    [(outcome,)] = project.sql("SELECT value FROM lua_user WHERE key = ?", f"{job}:outcome")
    assert case.outcome in outcome
    assert outcome.endswith(" then finally")
    [(report,)] = project.sql("SELECT report FROM _spyweb_cycles WHERE job_id = ?", job)
    errors = [error for *_, error in json.loads(report)["stages"] if error]
    assert case.problem in (json.loads(report)["warning"] or "")
    assert errors or not case.problem
    assert "assertion failed" not in str(errors) or name == "filter_item one error"


@pytest.mark.xdist_group("pipeline")
def test_numbers_and_booleans_become_text(ran):
    assert ran[0].stored("override_extract_table") == [{"title": "made", "n": "1.5", "ok": "true"}]
