"""The globals, tested in Lua by the files in globals/."""

import json
import re
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import trustme

from tests.support.web import Reply, Web, redirect


@pytest.fixture
def passes(project):
    def run(name, **environment):
        source = (Path(__file__).parent / "globals" / f"{name}.lua").read_text()
        project.job(url="http://shop.test/", enabled=False)
        project.write(f"jobs/shop/{name}.lua", source)
        project.write("jobs/shop/tests.lua", f'require("{name}")')
        output = project.spyweb("test", **environment).stdout
        assert f"({source.count('function test_')}) Passed; (0) Failed" in output

    return run


def echo(request):
    headers = {name.lower(): value for name, value in request.headers.items()}
    return json.dumps({"method": request.method, "body": request.body.decode(), "headers": headers})


def test_network(passes, web):
    web["/echo"], web["/stall"], web["/moved"] = echo, web.stall, redirect("/bytes")
    web["/bytes"] = Reply(b"\xff\0", 404, [("ETag", "v1"), ("X-Twice", "a"), ("X-Twice", "b")])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    expiry = datetime.now(UTC) + timedelta(days=10)
    trustme.CA().issue_cert("shop.test", common_name="shop.test", not_after=expiry).configure_cert(
        context
    )
    with Web(tls=context) as secure:
        passes("network", SPYWEB_WEB=web.url, SPYWEB_TLS_PORT=str(secure.port))


def test_storage(passes):
    passes("storage")


def test_files(passes, project):
    modules = {"jobs/shop/where": "home", "where": "root", "lib/db/init": "lib/db/init.lua"}
    for path, value in (modules | {"shared/common": "shared", "plugins/late": "computed"}).items():
        project.write(f"{path}.lua", f'return "{value}"')
    project.write("jobs/shop/logo.png", b"\x89PNG\0")
    project.write("secret.txt", "secret")
    home = project.root / "jobs/shop"
    (home / "leak.txt").symlink_to(project.root / "secret.txt")
    (home / "alias.txt").symlink_to(home / "config.toml")
    passes("files", SPYWEB_TOKEN="t", SPYWEB_NATS_URL="nats://ann:secret@broker.test")

    rotated = sorted(
        path for path in home.iterdir() if re.fullmatch(r"big\.\d{8}-\d{6}\.csv", path.name)
    )
    assert [path.read_text()[0] for path in rotated] == list("34567")
    assert (home / "big.notes.csv").exists()


def test_what_a_script_reads_from_the_environment_stays_out_of_its_history(project, web):
    web["/"] = ""
    project.job(url=web.url)
    project.write(
        "jobs/shop/hooks.lua",
        """local token = env_get("TOKEN")
        function before_fetch() log("using " .. token) error("refused " .. token) end""",
    )
    monitor = project.start(SPYWEB_TOKEN="s3cret-value")
    monitor.wait_for_health("warning")
    shown = str([monitor.get("/api/jobs/shop/activity"), monitor.job()])
    assert "using ***" in shown
    assert "refused ***" in shown
    assert "s3cret" not in shown
