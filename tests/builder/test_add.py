import os
import pty
import re
import subprocess
import tomllib

import pytest

from tests.support.project import REPOSITORY, clean_environment
from tests.support.waiting import wait_until


def test_add_writes_a_job_that_runs_in_an_empty_folder(project, shop):
    shown = project.spyweb("add", shop.url, "--interval", "60").stdout
    assert "Found 6 items" in shown
    assert "Oak floor lamp" in shown
    assert [path.name for path in project.root.iterdir()] == ["jobs"]
    assert tomllib.loads((project.root / "jobs/lamps/config.toml").read_text())["interval"] == 60
    assert [item["price"] for item in project.new_items()] == list(map(str, shop.prices.values()))


def test_add_works_beside_a_monitor_and_takes_no_other_jobs_name(folder, web, shop):
    monitor = folder.start()
    folder.spyweb("add", shop.url, "--yes")
    folder.spyweb("add", shop.url, "--yes", "--alert", f"json://127.0.0.1:{web.port}/hook")
    wait_until(lambda: monitor.titles("lamps_2") == list(shop.prices))
    assert b"Oak floor lamp" in wait_until(lambda: web.at("/hook"))[0].body
    assert "lamps" in folder.spyweb("add", shop.url, "--name", "Lamps", expect=1).stderr


def test_add_saves_nothing_for_a_page_that_cannot_be_read(folder, web):
    assert "404" in folder.spyweb("add", f"{web.url}/gone", expect=1).stderr
    assert list(folder.root.iterdir()) == []


@pytest.mark.parametrize(("typed", "sources"), [("n\n", []), ("\n", [None]), ("2\ny\n", ["text"])])
def test_on_a_terminal_it_asks(folder, shop, typed, sources):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [*folder.command, "add", shop.url]
    with subprocess.Popen(
        command, cwd=folder.root, env=clean_environment(), stdin=theirs, stdout=theirs
    ) as add:
        os.close(theirs)
        shown = b"".join(iter(lambda: read_terminal(ours), b""))
    os.close(ours)
    assert b"Save this job?" in shown
    saved = [tomllib.loads(path.read_text()) for path in folder.root.glob("jobs/*/config.toml")]
    assert [job.get("source") for job in saved] == sources
    assert add.returncode == (0 if sources else 1)


def read_terminal(terminal):
    try:
        return os.read(terminal, 4096)
    except OSError:  # Its other end is closed.
        return b""


def test_the_manuals_job_reads_the_shop(folder, shop):
    manual = (REPOSITORY / "docs/builder.md").read_text()
    (config,) = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    folder.write("jobs/lamps/config.toml", config.replace("https://example.com/lamps", shop.url))
    assert folder.new_titles() == list(shop.prices)
