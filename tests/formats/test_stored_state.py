"""What each format of `data` holds opens, whole, in this release."""

import shutil
from pathlib import Path

import pytest

from tests.changes.shop import card, event, notices, shelf
from tests.formats.project import STOCK, write_jobs
from tests.support.project import REPOSITORY

FIXTURES = sorted(Path(__file__).parent.glob("*.sqlite"))
MIGRATIONS = REPOSITORY / "services/store/spyweb_store/migrations/versions"


def test_the_latest_format_has_a_fixture_with_rows_in_every_table(folder):
    assert FIXTURES[-1].stem == max(path.name[:4] for path in MIGRATIONS.glob("[0-9]*.py"))
    folder.spyweb("run")
    schema = "SELECT name, sql FROM sqlite_master WHERE name != 'notes' ORDER BY name"
    current = folder.sql(schema)
    shutil.copy(FIXTURES[-1], folder.root / "data")
    assert folder.sql(schema) == current
    tables = folder.sql(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name != '_spyweb_search'"
    )
    assert [name for (name,) in tables if not folder.sql(f"SELECT 1 FROM {name}")] == []


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_project_goes_on_where_it_was(folder, web, fixture):
    shutil.copy(fixture, folder.root / "data")
    records = folder.sql("SELECT * FROM records")
    write_jobs(folder, web, mended=True)
    web["*"] = ""
    web["/plain"], web["/keyed"] = shelf(b=2, a=1, c=3), shelf(a=3, c=1)
    web["/left"], web["/right"] = shelf(z=1), shelf(b=1) + card("a", 2)
    web["/redesigned"], web["/refused"] = shelf(**STOCK, g=1), shelf(a=1) + " "
    web["/scripted"] = shelf(a=1)
    folder.spyweb("run")
    folder.spyweb("run")

    def events(job):
        return [event(item) for post in web.at(f"/hook-{job}") for item in post.json["items"]]

    assert events("plain") == ["new b", "new c"]
    assert events("keyed") == ["changed a 2>3", "back c", "gone b"]
    assert events("moving") == ["new z", "changed a 1>2"]
    assert events("scripted") == ["new a"]
    assert events("redesigned") == events("refused") == []
    assert "redesigned has recovered" in notices(web)
    assert web.at("/plain")[0].headers["Cookie"] == "visitor=7"
    assert web.at("/p/a") == []
    assert set(records) < set(folder.sql("SELECT * FROM records"))
    assert dict(folder.sql("SELECT * FROM lua_user")) == {"scripted:rounds": "5", "a:b": "kept"}
    assert len(folder.sql("SELECT * FROM notes")) == 5
    assert folder.sql("SELECT content FROM _spyweb_profile_parts") == [(b"[]",)]
    assert folder.sql("PRAGMA integrity_check") == [("ok",)]

    monitor = folder.start()
    assert monitor.get("/api/jobs/keyed/feed-token")["token"] == "feed-token"
    assert monitor.job("refused")["alerts"]["rejected"] == 1
    assert len(monitor.get("/api/jobs/keyed/records?q=ash")["records"]) == len(
        folder.stored("keyed")
    )
    assert len(monitor.get("/api/jobs/keyed/deliveries")["alerts"]) == 10
