"""Each failure is explained, stores nothing, and leaves the process working."""

import signal
import subprocess
import sys
from itertools import repeat
from pathlib import Path

import pytest

from tests.support.programs import need, need_namespaces
from tests.support.project import REPOSITORY, clean_environment
from tests.support.waiting import wait_until
from tests.support.web import Reply, free_port, listing, redirect


def test_bad_sites_fail_their_own_jobs_and_recover(project, web):
    web["/good"] = listing("a")
    web["/error"] = Reply(listing("rubbish"), status=500)
    web["/loop"] = redirect("/loop")
    web["/endless"] = lambda _: Reply(repeat(listing("rubbish").encode() * 1000))
    web["/stall"] = web.stall
    causes = {
        "error": "http status: 500 (Internal Server Error)",
        "loop": "too many redirects",
        "endless": "the body is larger than 10 MiB",
        "refused": "connection refused",
        "stall": "timed out after 30 s",
    }
    for name in [*causes, "good"]:
        project.job(name, url=f"{web.url}/{name}", interval=5)
    project.job("refused", url=f"http://127.0.0.1:{free_port()}/?api_key=hunter2")
    monitor = project.start()

    for name, cause in causes.items():
        assert cause in monitor.wait_for_health("failing", name)["problems"][0]
        assert cause in monitor.log
        assert cause in monitor.get(f"/api/jobs/{name}/activity")["cycles"][0]["error"]
    assert list(monitor.get("/api/records")) == ["good"]
    assert "hunter2" not in monitor.log + str(monitor.get("/api/status"))

    web["/error"] = listing("mended")
    monitor.wait_for_health("ok", "error")
    assert monitor.titles("error") == ["mended"]


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, wiring):
    inside = Path(__file__).parents[1] / "support" / "full_disk.py"
    script = f'{need("ip")} link set lo up && mount -t tmpfs -o size=8m none "$0" && exec "$@"'
    (tmp_path / "disk").mkdir()
    command = [sys.executable, inside, tmp_path / "disk", wiring]
    done = subprocess.run(
        [*need_namespaces(), "sh", "-c", script, tmp_path / "disk", *command],
        env=clean_environment(PYTHONPATH=str(REPOSITORY)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_file_that_is_not_sqlite_is_refused_and_left_intact(project, web):
    redb = b"redb\x1a\n\xa9\r\n" + bytes(4096)
    project.write("data", redb)
    project.job(url=web.url)
    for command in (["run"], ["start", "-n"]):
        assert "spyweb import" in project.spyweb(*command, expect=1).stderr
    assert (project.root / "data").read_bytes() == redb


def test_a_database_from_a_newer_release_is_refused(project):
    project.spyweb("run")
    project.sql("UPDATE _spyweb_version SET version_num = '9999'")
    assert "newer release" in project.spyweb("run", expect=1).stderr


def test_data_has_one_owner_until_it_dies(project, web):
    web["/"] = listing("a")
    project.job(url=web.url)
    monitor = project.start()
    assert "another spyweb process" in project.spyweb("run", expect=1).stderr
    assert "title: a" in project.spyweb("debug", "shop").stdout
    monitor.kill()
    project.spyweb("run")


def test_a_busy_port_stops_the_start(project, web):
    errors = project.spyweb("start", "--port", str(web.port), expect=1).stderr
    assert f"cannot listen on 127.0.0.1:{web.port}: Address already in use" in errors


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_process_cleanly(stop, project, web):
    web["/"] = listing("a")
    project.job(url=web.url)
    monitor = project.start()
    wait_until(monitor.titles)
    monitor.process.send_signal(stop)
    assert monitor.process.wait(30) == 0
    assert not (project.root / "data-wal").exists()
