import json
import re

import pytest

from tests.support.waiting import wait_until
from tests.support.web import Reply, listing


def test_usage(folder):
    assert "Usage:" in folder.spyweb(expect=2).stderr
    assert "Usage:" in folder.spyweb("-h").stdout
    folder.spyweb("--version", expect=2)
    for command in ("version", "v"):
        line = folder.spyweb(command).stdout
        assert re.fullmatch(r"SpyWeb v[\d.]+ \(Engine: Luau, DB: SQLite, Platform: \S+\)\n", line)


def test_init_writes_a_valid_project_and_overwrites_nothing(folder):
    folder.spyweb("init")
    assert folder.spyweb("check", "config").stdout.endswith("Config OK\n")
    folder.write("jobs/example/config.toml", "mine")
    folder.spyweb("init")
    assert (folder.root / "jobs/example/config.toml").read_text() == "mine"


def test_check_lists_jobs_and_reports_errors(folder, web):
    folder.job("a", name="Other", url=web.url, enabled=False)
    folder.job("b", name="Zed", url=web.url, keyword=["x"], alerts=[f"json://127.0.0.1:{web.port}"])
    done = folder.spyweb("check", "config")
    assert done.stdout.splitlines() == [
        "Found 2 job(s):",
        "  [enabled] Zed (no hook)",
        "  [disabled] Other (no hook)",
        "Config OK",
    ]
    assert "unknown key 'keyword'; the nearest known key is 'keywords'" in done.stderr

    folder.write("jobs.toml", "[[jobs")
    done = folder.spyweb("check", "config", expect=1)
    assert "Config OK" not in done.stdout
    assert "jobs.toml: is not valid TOML" in done.stderr
    assert "jobs.toml: is not valid TOML" in folder.spyweb("check").stderr
    assert not (folder.root / "data").exists()


def test_debug_shows_one_cycle_and_stores_nothing(project, web):
    web["/"] = listing("oak", "pine")
    hook = {"url": f"{web.url}/hook"}
    project.job(urls=[web.url, f"{web.url}/2"], keywords=["OAK"], enabled=False, webhook=hook)
    assert project.spyweb("debug", "Shop").stdout.splitlines() == [
        "Debug run for job: Shop",
        f"Fetching URL: {web.url}",
        "FETCH OK (Status: 200)",
        "Extracted 1 item(s) (out of 2 selector matches)",
        "Final pipeline output (1 items):",
        "Item 1:",
        "  title: oak",
        f"  link: {web.url}/p/oak",
        "  matches: oak",
        "Wrote jobs/shop/shop-response.html",
        "Wrote jobs/shop/shop-fields.json",
    ]
    assert len(web.requests) == 1
    assert not (project.root / "data").exists()

    web["/"] = Reply(status=404)
    assert "FETCH FAILED (Status: 404)" in project.spyweb("debug", "shop", expect=1).stdout


def test_debug_true_leaves_artefacts(project, web):
    web["/"] = listing("oak")
    project.job(url=web.url, debug=True, fields=["title:h2", "none:i"])
    project.spyweb("run")
    assert (project.root / "jobs/shop/shop-response.html").read_text() == listing("oak")
    assert json.loads((project.root / "jobs/shop/shop-fields.json").read_text()) == [
        {
            "fields": {"title": "oak", "none": ""},
            "parser": "dom",
            "field_parsers": {"title": "dom", "none": "dom"},
            "parent_html": listing("oak"),
            "field_match_html": {"title": "<h2>oak</h2>", "none": ""},
            "matches": [],
        }
    ]


def test_set_overrides_a_jobs_keys_for_one_command(folder, web):
    web["/"], web["/other"] = listing("lamp", "desk"), listing("sofa")
    folder.job(url=web.url, enabled=False, webhook={"url": f"{web.url}/hook"})
    assert "sofa" in folder.spyweb("debug", "shop", "--set", f"url={web.url}/other").stdout
    pairs = ["enabled=true", 'keywords=["lamp"]', "webhook.enabled=false"]
    assert folder.new_titles("shop", *(f"--set={pair}" for pair in pairs)) == ["lamp"]
    assert not web.at("/hook")
    assert "is disabled" in folder.spyweb("run", "shop", expect=1).stderr
    assert "'interval'" in folder.spyweb("run", "--set", "intervall=5", expect=1).stderr

    monitor = folder.start("--set", "enabled=true")
    assert wait_until(lambda: web.alerted_titles()) == ["desk"]
    monitor.stop()


def test_a_jobs_name_wins_over_the_id_that_it_would_give(folder, web):
    web["/plus"], web["/sharp"] = listing("templates"), listing("generics")
    folder.job("plus", name="C++", url=f"{web.url}/plus")
    folder.job("sharp", name="C#", id="sharp", url=f"{web.url}/sharp", keyword=["a"])
    assert folder.new_titles("c#") == ["generics"]
    assert "generics" in folder.spyweb("export", "C#").stdout
    assert "unknown key 'keyword'" in folder.spyweb("debug", "C#").stderr


OPTIONAL = {"playwright", "apprise", "dateparser", "lxml", "nats", "fastapi", "rich", "alembic"}
OPTIONAL |= {"cryptography", "cronsim", "protego", "jsonpath", "tomlkit"}


@pytest.mark.parametrize(
    ("command", "needless"),
    [
        ("version", {"sqlalchemy", "aiohttp", "lupa", "selectolax"}),
        ("backup", {"sqlalchemy", "aiohttp", "lupa", "selectolax"}),
        ("check config", {"sqlalchemy", "aiohttp"}),
        ("export shop", {"aiohttp", "lupa"}),
        ("run", {"lupa"}),
    ],
)
def test_a_command_imports_only_what_it_needs(command, needless, folder, web):
    web["/"] = listing("a")
    folder.job(url=web.url)
    folder.spyweb("run")
    report = folder.spyweb(*command.split(), PYTHONPROFILEIMPORTTIME="1").stderr
    imported = set(re.findall(r"\| +(\w+)", report))
    assert "typer" in imported
    assert not imported & (OPTIONAL | needless)
