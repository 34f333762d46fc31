"""The examples in jobs/, and those of docs/browser.md, against the demo shop."""

import re
import runpy
import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.support.project import REPOSITORY

MANUAL = (REPOSITORY / "docs/browser.md").read_text()


@pytest.fixture
def local():
    """Points a text at a demo shop of the test's own."""
    handler = runpy.run_path(REPOSITORY / "jobs/demo-shop/shop.py")["Shop"]
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as shop:
        threading.Thread(target=shop.serve_forever, args=(0.01,), daemon=True).start()
        port = shop.server_address[1]
        yield lambda text: text.replace(":7980", f":{port}").replace("enabled = false", "")
        shop.shutdown()


def test_the_example_jobs(folder, web, local):
    for name in ("rendered-page", "members-login", "screenshot"):
        for file in (REPOSITORY / "jobs" / name).glob("*.[tl][ou]*"):
            folder.write(f"jobs/{name}/{file.name}", local(file.read_text()))

    folder.spyweb("run", SPYWEB_UPLOAD_URL=f"{web.url}/hook")
    debugged = folder.spyweb("debug", "members_login").stdout

    for job_id in ("rendered_page", "members_login", "screenshot"):
        assert len(folder.stored(job_id)) == 8
    assert b"\r\n\r\n\x89PNG" in web.at("/hook")[0].body
    assert "Extracted 8 item(s)" in debugged
    assert (folder.root / "jobs/members-login/hooks.log").read_text().count("signing in") == 1


def test_the_manual(folder, local):
    job, table = (local(text) for text in re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL))
    (hooks,) = re.findall(r"```lua\n(.*?)```", MANUAL, re.DOTALL)
    plain = job.replace("render = true\n", "")
    folder.write("jobs/a/config.toml", 'id = "a"\n' + job)
    folder.write(
        "jobs/b/config.toml", 'id = "b"\n' + plain.replace('name = "', 'name = "B') + table
    )
    folder.write("jobs/c/config.toml", 'id = "c"\n' + plain.replace('name = "', 'name = "C'))
    folder.write("jobs/c/hooks.lua", hooks)
    folder.write("jobs/c/tests.lua", "function test_it() cdp.launch():attach() end")

    folder.spyweb("run")

    assert [len(folder.stored(job_id)) for job_id in "abc"] == [8, 8, 8]
    assert "(1) Passed" in folder.spyweb("test").stdout
