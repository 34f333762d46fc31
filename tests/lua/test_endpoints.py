import json

import pytest

from tests.support.waiting import wait_until

SERVER = """
function get:echo() return { body = { self.method, self.path, self.path_args, self.query, self.headers["X-Name"] } } end
function post:size() return #self.body .. self.body:sub(1, 1) .. self.client_ip:gsub("%d+$", "port") end
all.any = function(self) return self.method end
function get:any() return "its own" end
function public.get:open() return "open" end
function get:nothing() end
function get:bare() return { name = "no body" } end
function get:number() return 5 end
function get:csv() return { status = 9000, body = "a,b", headers = { ["Content-Type"] = "text/csv", N = 5, Bad = "x\\r\\ny", ["Content-Length"] = 1 } } end
function get:typed() return { status = "x", body = {}, headers = { ["content-type"] = "application/x.mine" } } end
function get:decoded() return { body = { json_decode("[null]"), JSON_EMPTY_ARRAY } } end
function get:empty() return { status = 204, body = "dropped" } end
function get:unencodable() return { body = { print } } end
function get:fails() defer(function() log("cleaned up") end) error("boom") end
function get:count() n = (n or 0) + 1 store_set("n", (store_get("n") or 0) + 1) return n .. store_get("n") end
function get:later()
    defer(function() http_get(env_get("GATE")) store_set("late", "yes") end)
    defer(function() store_set("early", "yes") end)
    return "sent"
end
"""
TEXT, JSON = "text/plain; charset=utf-8", "application/json"
FAILED = (500, JSON, b'{"error":"Internal Server Error"}')
REPLIES = {
    "GET /api/v/any": (200, TEXT, b"its own"),
    "OPTIONS /api/v/any": (200, TEXT, b"OPTIONS"),
    "GET /api/v/size": (404, TEXT, b"Not Found"),
    "GET /api/v/open": (404, TEXT, b"Not Found"),
    "GET /api/public/any": (404, TEXT, b"Not Found"),
    "GET /api/public/open": (200, TEXT, b"open"),
    "GET /api/v/": (404, None, b""),
    "GET /api/v/nothing": (200, None, b""),
    "GET /api/v/bare": (200, None, b""),
    "GET /api/v/number": (500, TEXT, b"Invalid response type from Lua handler"),
    "GET /api/v/csv": (599, "text/csv", b"a,b"),
    "GET /api/v/typed": (200, "application/x.mine", b"{}"),
    "GET /api/v/decoded": (200, JSON, b"[[null],[]]"),
    "GET /api/v/empty": (204, None, b""),
    "GET /api/v/unencodable": FAILED,
    "GET /api/v/fails": FAILED,
}


@pytest.fixture
def server(project, web):
    project.write("server/init.lua", SERVER)
    return project.start(SPYWEB_GATE=f"{web.url}/gate")


def answer(server, line):
    reply = server.request(line.split()[1], line.split()[0])
    types = reply.headers.get_all("Content-Type")
    return reply.status, types and ", ".join(types), reply.body


def test_routing_and_replies(server, project):
    assert {line: answer(server, line) for line in REPLIES} == REPLIES
    headers = server.request("/api/v/csv").headers
    assert (headers["N"], headers["Bad"]) == ("5", None)
    errors = (project.root / "server/error.log").read_text()
    assert "]: Error in endpoint 'fails': server/init.lua:15: boom" in errors
    assert "cleaned up" in (project.root / "server/server.log").read_text()


def test_the_request(server):
    reply = server.request("/api/v/echo/a%20b//c?x=1+2&x=3+4&bare", headers={"x-NAME": "n"})
    path = "/api/v/echo/a b//c"
    assert json.loads(reply.body) == ["GET", path, ["a b", "c"], {"x": "3 4", "bare": ""}, "n"]
    body = b"\xff" * (10 << 20)
    assert server.request("/api/v/size", "POST", body=body).body == b"10485760\xff127.0.0.1:port"
    assert server.request("/api/v/size", "POST", body=body + b"!").status == 413


def test_each_request_has_a_new_vm_and_the_file_as_it_is_now(server, project):
    assert [server.request("/api/v/count").body for _ in range(2)] == [b"11", b"12"]
    assert project.sql("SELECT * FROM lua_user") == [("__server:n", "2")]
    project.write("server/init.lua", "function get:count(")
    assert answer(server, "GET /api/v/count") == FAILED
    (project.root / "server/init.lua").unlink()
    assert answer(server, "GET /api/v/count") == (500, TEXT, b"Server configuration not available")


def test_the_reply_waits_for_deferred_work_only_until_that_waits(server, project, web):
    web["/gate"] = web.stall
    assert server.request("/api/v/later").body == b"sent"
    assert project.sql("SELECT key FROM lua_user") == [("__server:early",)]
    web.closing.set()
    wait_until(lambda: len(project.sql("SELECT key FROM lua_user")) == 2)


def test_only_public_endpoints_need_no_key(project):
    project.write("server/init.lua", SERVER)
    server = project.start(SPYWEB_API_KEY="k")
    assert [server.request(f"/api/{path}").status for path in ("public/open", "v/any")] == [
        200,
        401,
    ]
    assert server.request("/api/public/open", "POST", {"Origin": "http://evil.test"}).status == 403
