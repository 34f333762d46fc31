import threading

from tests.support.project import DEFAULT_JOB, toml
from tests.support.waiting import wait_until
from tests.support.web import listing


def test_edits_take_effect_and_leave_other_jobs_alone(project, web):
    web["*"] = lambda request: listing(request.path[1:])
    project.job(url=f"{web.url}/first")
    project.job("steady", url=f"{web.url}/steady")
    monitor = project.start()
    wait_until(monitor.titles)
    due = monitor.wait_for_health("ok", "steady")["next_run_at"]

    project.job(url=f"{web.url}/second")
    wait_until(lambda: monitor.titles() == ["first", "second"])
    project.write(
        "jobs.toml", "[[jobs]]\n" + toml({"name": "Added", "url": f"{web.url}/x", **DEFAULT_JOB})
    )
    wait_until(lambda: monitor.titles("added"))
    (project.root / "jobs/shop/config.toml").unlink()
    wait_until(lambda: [job["id"] for job in monitor.get("/api/jobs")] == ["added", "steady"])

    assert (len(web.at("/steady")), monitor.job("steady")["next_run_at"]) == (1, due)


def test_after_a_bad_edit_the_last_good_version_runs_on(project, web):
    web["/"] = listing("a")
    project.job(url=web.url, interval=1)
    monitor = project.start()
    wait_until(monitor.titles)

    project.write("jobs/shop/config.toml", 'name = "shop"\nurl = ')
    assert "is not valid TOML" in monitor.wait_for_health("broken")["problems"][0]
    assert monitor.get("/api/jobs")[0]["broken"]
    assert "the last good version runs on" in monitor.log
    web["/"] = listing("b")
    wait_until(lambda: monitor.titles() == ["a", "b"])

    project.job(url=web.url, interval=1)
    monitor.wait_for_health("ok")


def test_a_running_cycle_finishes_before_the_new_version_runs(project, web):
    release = threading.Event()
    web["/slow"] = lambda _: release.wait() and listing("slow")
    web["/new"] = listing("new")
    project.job(urls=[f"{web.url}/slow", f"{web.url}/dropped"])
    monitor = project.start()
    wait_until(lambda: web.at("/slow"))

    project.job(url=f"{web.url}/new")
    wait_until(lambda: "Reloaded" in monitor.log and monitor.job()["url"].endswith("/new"))
    release.set()
    wait_until(lambda: monitor.titles() == ["slow", "new"])
    assert not web.at("/dropped")
