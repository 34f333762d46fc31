import json
import re

import pytest

from tests.support.waiting import wait_until
from tests.support.web import listing


@pytest.fixture
def shop(project, web):
    web["/"] = listing(*"abcd")
    project.job(name="My Shop!", url=web.url)
    project.job("zed", url=web.url, enabled=False)
    return project


def titles(page):
    return "".join(record["fields"]["title"] for record in page["records"])


def test_jobs_and_records(shop):
    monitor = shop.start()
    monitor.wait_for_health("ok", "my_shop")
    assert monitor.get("/api/jobs") == [
        {"id": "my_shop", "name": "My Shop!", "enabled": True},
        {"id": "zed", "name": "zed", "enabled": False},
    ]
    first = monitor.get("/api/records?job_id=my_shop&limit=9&limit=2")
    assert (titles(first), first["limit"], first["has_more"]) == ("dc", 2, True)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", first["records"][0]["date_time"])
    last = monitor.get(f"/api/records?job_id=my_shop&limit=2&after={first['next_after']}")
    assert (titles(last), last["has_more"], last["next_after"]) == ("ba", False, None)

    for given, limit in {"": 30, "-1": 30, "x": 30, "0": 0, "5000": 1000, "9" * 5000: 1000}.items():
        assert monitor.get(f"/api/records?job_id=my_shop&limit={given}")["limit"] == limit
    for cursor in ("soon", "9" * 30):
        assert titles(monitor.get(f"/api/records?job_id=my_shop&after={cursor}")) == "dcba"
    assert monitor.get("/api/records?job_id=My+Shop!")["records"] == []

    shop.sql("INSERT INTO records VALUES ('my_shop', 9000000000000000000, 'not json')")
    [newest] = monitor.get("/api/records?limit=1")["my_shop"]
    assert (newest["fields"]["title"], "date_time" in newest) == ("d", False)
    assert monitor.request("/api/jobs", "POST").status == 200
    for path in ("/api", "/api/nope", "/api/jobs/", "/apiary"):
        assert (monitor.request(path).status, monitor.request(path).body) == (404, b"")


def test_the_key_guards_everything_under_api(shop):
    monitor = shop.start(SPYWEB_API_KEY="sesame")
    for path in ("/api/jobs", "/api/status", "/api/nope", "/apiary", "/%61pi/jobs", "/api/public"):
        for headers in ({}, {"X-SpyWeb-Key": "wrong"}):
            reply = monitor.request(path, headers=headers)
            assert (reply.status, json.loads(reply.body)) == (401, {"error": "Unauthorized"})
    assert monitor.request("/api/jobs", headers={"x-spyweb-key": "sesame"}).status == 200
    assert monitor.request("/api/public/../jobs").body == b"Server configuration not available"
    assert b"My Shop" not in monitor.request("/").body


def test_a_wide_binding_gets_a_key_that_lasts(shop):
    links = []
    for _ in range(2):
        monitor = shop.start("-qq", SPYWEB_HOST="0.0.0.0")
        links.append(re.search(r"Sign in at http://\S+/_/#key=(\S+)", monitor.log)[1])
        assert monitor.request("/api/jobs").status == 401
        assert monitor.request("/api/jobs", headers={"X-SpyWeb-Key": links[0]}).status == 200
        monitor.stop()
    assert links[0] == links[1]


def test_foreign_hosts_and_origins_are_refused(shop):
    monitor = shop.start(SPYWEB_ALLOWED_HOSTS="watch.test, other.test:8443")
    verdicts = [
        ({"Host": "evil.test"}, 403),
        ({"Host": "localhost.evil.test"}, 403),
        ({"Host": f"localhost:{monitor.port}"}, 200),
        ({"Host": "Other.test:8443"}, 200),
        ({"Origin": "http://evil.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": monitor.url}, 200),
        ({"Origin": "https://watch.test"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "none"}, 200),
    ]
    assert [(h, monitor.request("/api/jobs", headers=h).status) for h, _ in verdicts] == verdicts


def test_a_projects_own_ui(shop):
    monitor = shop.start()
    dashboard = monitor.request("/_/").body
    assert monitor.request("/").body == monitor.request("/records").body == dashboard
    assert monitor.request("/settings").status == 404

    for name in ("index.html", "js/app.js", "LICENSE", "notes.toml", ".env"):
        shop.write(f"ui/{name}", name)
    shop.write("secret.json", "secret")
    (shop.root / "ui/leak.json").symlink_to(shop.root / "secret.json")
    served = {
        "/": ("index.html", "text/html; charset=utf-8"),
        "/monitors/7": ("index.html", "text/html; charset=utf-8"),
        "/js/app.js": ("js/app.js", "application/javascript; charset=utf-8"),
        "/LICENSE": ("LICENSE", "application/octet-stream"),
    }
    for path, expected in served.items():
        reply = monitor.request(path)
        assert (reply.body.decode(), reply.headers["Content-Type"]) == expected
    escapes = ["/../secret.json", "/%2e%2e/secret.json", "/%252e%252e/secret.json", "/leak.json"]
    for path in [*escapes, f"/{shop.root}/secret.json", "/notes.toml", "/.env", "/x.js", "/%00.js"]:
        assert (monitor.request(path).status, monitor.request(path).body) == (404, b""), path
    assert monitor.request("/_/").body == dashboard


@pytest.mark.parametrize(
    ("flags", "environment"), [(["-nq"], {}), (["-q"], {"SPYWEB_DISABLE_SERVER": ""})]
)
def test_the_gateway_can_be_left_out(flags, environment, shop, web):
    monitor = shop.launch(*flags, **environment)
    wait_until(lambda: web.requests)
    assert not monitor.is_up()
    monitor.stop()
    [only_warning] = monitor.log.splitlines()
    assert "would reach nobody for My Shop!" in only_warning


def test_a_key_that_came_with_its_line_break_opens_the_gateway(folder):
    monitor = folder.start(SPYWEB_API_KEY="sesame\r\n")
    assert monitor.request("/api/jobs").status == 401
    assert monitor.request("/api/jobs", headers={"X-SpyWeb-Key": "sesame"}).status == 200
