import json
import os
import pty
import subprocess

import pytest

from tests.support.project import clean_environment
from tests.support.web import Reply, free_port, listing


def test_each_item_is_reported_once(project, web):
    web["/"] = listing("a", "b")
    project.job(url=web.url, webhook={"url": f"{web.url}/hook", "headers": {"X-Token": "t"}})
    assert project.spyweb("run").stdout.splitlines() == [
        f"shop: a | {web.url}/p/a",
        f"shop: b | {web.url}/p/b",
    ]
    assert project.new_titles() == []

    web["/"] = listing("c", "a")
    assert project.new_titles() == ["c"]
    _, last = web.at("/hook")
    assert last.json == {
        "job_name": "shop",
        "item_count": 1,
        "items": [{"title": "c", "link": f"{web.url}/p/c"}],
    }
    assert (last.headers["X-Token"], last.headers["Content-Type"]) == ("t", "application/json")


def test_records_have_spywebs_shape_and_hash(project, web):
    web["/"] = '<div class="item"><h2>Item A</h2><a href="https://example.com/a"></a></div>'
    project.job(url=web.url, keywords=[" ITEM "])
    project.spyweb("run")
    [(job_id, rev_ts, text)] = project.sql("SELECT * FROM records")
    assert (job_id, json.loads(text)) == (
        "shop",
        {
            "fields": {"title": "Item A", "link": "https://example.com/a"},
            "timestamp": rev_ts,
            "hash": "bf51ba059a2e30f7",
            "match_key": ["item"],
        },
    )
    assert project.sql("SELECT * FROM seen") == [("bf51ba059a2e30f7",)]


def test_two_jobs_that_see_one_item_both_report_it(project, web):
    web["/"] = listing("a")
    for name in ("one", "two"):
        project.job(name, url=web.url, webhook={"url": f"{web.url}/hook"})
    assert project.new_titles() == ["a", "a"]
    assert sorted(request.json["job_name"] for request in web.at("/hook")) == ["one", "two"]


def test_a_named_job_runs_alone_and_a_broken_one_fails_only_itself(project, web):
    web["/"] = listing("a")
    project.job("good", name="The Good One", url=web.url)
    project.job("other", url=web.url)
    project.job("off", url=web.url, enabled=False)
    project.write("jobs/bad/config.toml", "name = ")
    assert project.new_titles("the good one") == ["a"]
    assert project.stored("other") == []

    assert "jobs/bad/config.toml: is not valid TOML" in project.spyweb("run", expect=1).stderr
    assert (len(project.stored("other")), project.stored("off")) == (1, [])
    assert "is disabled" in project.spyweb("run", "off", expect=1).stderr
    assert "The Good One" in project.spyweb("run", "nope", expect=1).stderr


def test_a_pending_alert_fails_the_run_and_follows_the_current_config(project, web):
    web["/"] = listing("a")
    project.job(url=web.url, webhook={"url": f"http://127.0.0.1:{free_port()}/secret-path"})
    errors = project.spyweb("run", expect=1).stderr
    assert "connection refused" in errors
    assert "secret-path" not in errors

    (project.root / "jobs/shop/config.toml").unlink()
    assert "wait until the job has an enabled webhook" in project.spyweb("run", expect=1).stderr

    project.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    assert project.new_titles() == []
    assert web.alerted_titles() == ["a"]


def test_a_rejected_alert_is_not_pending(project, web):
    web["/"], web["/hook"] = listing("a"), Reply(status=422)
    project.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    assert "rejected for good: the receiver answered 422" in project.spyweb("run").stderr
    project.spyweb("run")
    assert len(web.at("/hook")) == 1


def test_page_text_cannot_steer_the_terminal(project, web):
    web["/"] = '<div class="item"><h2>\x1b]0;owned\x07</h2></div>'
    project.job(url=web.url)
    assert project.spyweb("run").stdout == "shop: \ufffd]0;owned\ufffd\n"


def test_a_terminal_shows_progress(project, web):
    web["*"] = lambda request: listing(request.path[1:])
    project.job(urls=[f"{web.url}/{n}" for n in range(3)])
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [*project.command, "run", "--json"],
        cwd=project.root,
        env=clean_environment(TERM="xterm"),
        stdout=subprocess.PIPE,
        stderr=terminal,
    )
    assert b"3/3" in os.read(screen, 65536)
    assert [json.loads(line)["fields"]["title"] for line in done.stdout.splitlines()] == list("012")


def test_a_large_round_stores_every_item(project, web):
    """Enough work for extraction to move to a child process."""
    web["*"] = lambda request: listing(*(f"{request.path[1:]}-{n}" for n in range(300)))
    project.job(urls=[f"{web.url}/{n}" for n in range(200)], workers=32)
    expected = sorted(f"{page}-{n}" for page in range(200) for n in range(300))
    assert sorted(project.new_titles()) == expected
    assert project.sql("SELECT count(*) FROM _spyweb_cycles") == [(100,)]


def test_a_keyed_jobs_lines_say_what_happened(folder, web):
    web["/"] = listing("a", "b")
    fields = ["title:h2", "price:b"]
    folder.job(url=web.url, fields=fields, key=["title"], alert_on=["new", "changed", "gone"])
    assert folder.spyweb("run").stdout == "shop: [new] a | $5\nshop: [new] b | $5\n"
    web["/"] = listing("a").replace("$5", "$4")
    assert folder.spyweb("run").stdout == "shop: [changed] a | price: $5 -> $4\n"
    web["/"] = listing("a")
    changed, gone = map(json.loads, folder.spyweb("run", "--json").stdout.splitlines())
    assert (changed["event"], changed["previous"]) == ("changed", {"price": "$4"})
    assert (gone["event"], gone["fields"]["title"], "previous" in gone) == ("gone", "b", False)


@pytest.mark.parametrize("query", ["who=${SPYWEB_WHO}", "api_key=hush-hush-42"])
def test_a_link_to_the_page_itself_carries_no_secret(folder, web, query):
    links = ["#offer", "", "?page=2", "/p/1"]
    web["/list"] = "".join(f'<p class="item"><a href="{link}">x</a></p>' for link in links)
    webhook = {"enabled": True, "url": f"{web.url}/hook"}
    folder.job(url=f"{web.url}/list?{query}", fields=["link:a@href"], webhook=webhook)
    output = folder.spyweb("run", SPYWEB_WHO="hush-hush-42").stdout
    shown = f"/list?{query.partition('=')[0]}=***"
    paths = [fields["link"].removeprefix(web.url) for fields in folder.stored()]
    assert paths == [f"{shown}#offer", shown, "/list?page=2", "/p/1"]
    assert "hush" not in output + web.at("/hook")[0].body.decode()


def test_hiding_a_secret_in_a_known_link_is_no_change(folder, web):
    web["/list"] = '<p class="item"><b>Lamp</b><a href="#offer">x</a></p>'
    job = {"fields": ["title:b", "link:a@href"], "key": ["title"], "alert_on": ["new", "changed"]}
    folder.job(url=f"{web.url}/list?who=hush-hush-42", **job)
    assert folder.new_titles() == ["Lamp"]
    folder.job(url=f"{web.url}/list?who=${{SPYWEB_WHO}}", **job)
    assert folder.spyweb("run", SPYWEB_WHO="hush-hush-42").stdout == ""
