"""`spyweb import`, from a stand-in that answers as SpyWeb 1.6 does."""

import json
import subprocess
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.e2e.test_adoption import FIELDS, ITEMS, page, spyweb_hash
from tests.support.web import Reply, free_port, listing, redirect

# Odd nanoseconds, which a float cannot hold.
FIRST = 1_767_225_600_000_000_001


class OldSpyWeb:
    def __init__(self, web):
        self.key, self.loaded, self.rows = None, ["shop"], {}
        self.unreadable, self.fails_after = set(), None
        web["/api/jobs"] = web["/api/records"] = self

    def store(self, *items, job="shop", hash_fields=()):
        rows = self.rows.setdefault(job, [])
        for fields in items:
            at, digest = FIRST + len(rows), spyweb_hash(fields, hash_fields)
            rows.append({"fields": fields, "timestamp": at, "hash": digest, "match_key": []})

    def __call__(self, request):
        if self.key and request.headers["X-SpyWeb-Key"] != self.key:
            return Reply('{"error":"Unauthorized"}', 401)
        query = dict(parse_qsl(urlsplit(request.target).query))
        if self.fails_after and int(query.get("after", 2**63)) <= self.fails_after:
            return Reply('{"error":"busy"}', 500)
        jobs = [{"id": each, "name": each, "enabled": True} for each in self.loaded]
        return json.dumps(jobs if request.path == "/api/jobs" else self._records(**query))

    def _records(self, job_id=None, limit=30, after=2**63):
        limit = min(int(limit), 1000)
        if job_id is None:
            return {job: rows[::-1][:limit] for job, rows in self.rows.items()}
        older = [row for row in self.rows.get(job_id, [])[::-1] if row["timestamp"] < int(after)]
        rows = [row for row in older[:limit] if row["timestamp"] not in self.unreadable]
        full = len(rows) == limit
        return {
            "records": [row | {"date_time": "2026-01-01T00:00:00Z"} for row in rows],
            "limit": limit,
            "has_more": full,
            "next_after": rows[-1]["timestamp"] if full else None,
        }


@pytest.fixture
def old(web):
    return OldSpyWeb(web)


def item(web, title):
    """As SpyWeb read it from `listing`, with a space at each tag."""
    return {"title": " ".join(title), "link": f"{web.url}/p/{title}"}


@pytest.mark.parametrize("identity", [{}, {"hash_fields": ["link"]}, {"key": ["link"]}])
@pytest.mark.parametrize("ran_here", [False, True])
def test_importing_twice_gives_each_record_once_and_no_old_alert(
    identity, ran_here, folder, web, old
):
    rows = [
        {"title": title, "link": link.format(base=web.url), "image": image}
        for _, (title, link, image) in ITEMS
    ]
    old.store(*rows, hash_fields=identity.get("hash_fields"))
    web["/old/list"], web["/moved/here/"] = redirect("/moved/here/"), page(("Here", "/h", ""))
    hook = {"url": f"{web.url}/hook"}
    events = {"alert_on": ["new", "changed"]} if "key" in identity else {}
    folder.job(url=f"{web.url}/old/list", fields=FIELDS, webhook=hook, **identity, **events)
    if ran_here:
        folder.spyweb("run")

    assert (
        folder.spyweb("import", web.url).stdout == "shop: 10 record(s) imported, 0 here already\n"
    )
    markup = [markup for markup, _ in ITEMS]
    web["/moved/here/"] = page(("Here", "/h", ""), *markup[:5], ("New", "/n", ""))
    folder.spyweb("run")
    assert "0 record(s) imported, 10 here already" in folder.spyweb("import", web.url).stdout
    web["/moved/here/"] = page(("Here", "/h", ""), *markup)
    folder.spyweb("run")
    assert web.alerted_titles() == ["Here", "New"]
    assert folder.stored()[:-2] == rows


def test_every_page_comes_over_in_order_after_an_interruption(folder, web, old):
    old.store(*({"title": str(number)} for number in range(3000)))
    old.unreadable, old.fails_after = {FIRST + 2500}, FIRST + 1000
    assert "incomplete; run it again" in folder.spyweb("import", web.url, expect=1).stderr
    old.fails_after = None
    assert "1000 record(s) imported, 1999 here" in folder.spyweb("import", web.url).stdout
    stored = folder.sql("SELECT rev_ts, json FROM records ORDER BY rev_ts")
    expected = [row for row in old.rows["shop"] if row["timestamp"] not in old.unreadable]
    assert [(at, json.loads(text)) for at, text in stored] == [
        (row["timestamp"], row) for row in expected
    ]


def test_later_imports_reach_a_running_monitor_and_survive_an_edit(folder, web, old):
    web["/"] = listing("ab")
    old.store(item(web, "ab"))
    folder.spyweb("import", web.url)
    folder.job(url=web.url, interval=1)
    monitor = folder.start()
    monitor.wait_for_health("ok")
    for title in ("cd", "ef"):
        old.store(item(web, title))
        folder.spyweb("import", web.url)
    monitor.stop()
    web["/"] = listing("ab", "cd", "new")
    assert folder.new_titles() == ["new"]
    assert folder.sql("SELECT count(*) FROM _spyweb_layouts") == [(2,)]

    web["/"] = listing("ab", "cd", "ef", "new", "newer")
    folder.job(url=web.url, fields=["title:h2", "link:a@href", "price:b"])
    assert folder.new_titles() == ["newer"]


def test_what_one_old_job_saw_stays_quiet_in_the_others_as_it_did(folder, web, old):
    old.loaded = ["shop", "twin"]
    old.store({"title": "a", "link": f"{web.url}/p/a"})
    old.store({"title": "x"}, job="deleted")
    web["/"] = listing("b")
    folder.job("twin", url=web.url)
    folder.spyweb("run")
    assert "has these ids yet: shop, deleted" in folder.spyweb("import", web.url).stdout
    web["/"] = listing("a", "b")
    assert folder.new_titles() == []
    assert folder.stored("deleted") == [{"title": "x"}]


def test_a_record_whose_timestamp_is_taken_comes_over_once_too(folder, web, old):
    old.store({"title": "a"}, {"title": "b"})
    folder.spyweb("import", web.url)
    old.rows = {}
    old.store({"title": "c"})
    for _ in range(2):
        folder.spyweb("import", web.url)
    assert [fields["title"] for fields in folder.stored()] == ["a", "b", "c"]


def test_a_redb_file_is_left_alone_and_the_advice_works(folder, web, old):
    redb = b"redb\x1a\n\xa9\r\n" + bytes(4096)
    folder.write("data", redb)
    folder.job(url=web.url)
    web["/"] = listing("ab", "new")
    old.store(item(web, "ab"))
    advice = [folder.spyweb("import", web.url).stdout for _ in range(2)][-1]
    assert (folder.root / "data").read_bytes() == redb

    subprocess.run(advice.splitlines()[-1], shell=True, cwd=folder.root, check=True)
    assert folder.new_titles() == ["new"]
    assert (folder.root / "data.redb").read_bytes() == redb


def test_the_key_comes_from_the_option_or_the_environment(folder, web, old):
    old.key = "s3cret"
    refused = folder.spyweb("import", web.url, "--key", "wr0ng", expect=1).stderr
    assert "needs its API key" in refused
    assert "wr0ng" not in refused
    assert not (folder.root / "data").exists()
    folder.spyweb("import", f"127.0.0.1:{web.port}/records", "--key", "s3cret")
    folder.spyweb("import", f"{web.url}/api/records?job_id=shop", SPYWEB_API_KEY="s3cret")


def test_what_is_not_a_spyweb_is_explained(folder, web):
    record = {"fields": {}, "timestamp": 5, "hash": "h"}
    web["/page/api/jobs"], web["/moved/api/jobs"] = "<html>", redirect("/elsewhere")
    web["/stuck/api/jobs"] = '[{"id": "shop"}]'
    web["/stuck/api/records"] = lambda request: json.dumps(
        {"records": [record]} if "job_id" in request.target else {}
    )
    for address, message in {
        f"{web.url}/page": "did not answer /api/jobs as SpyWeb does",
        f"{web.url}/moved": "redirects to /elsewhere",
        f"{web.url}/stuck": "out of order",
        web.url: "with status 404",
        f"http://me:hunter2@127.0.0.1:{free_port()}": "cannot be read",
        f"ftp://127.0.0.1:{web.port}": "must be a full URL",
    }.items():
        error = folder.spyweb("import", address, expect=1).stderr
        assert message in error
        assert "hunter2" not in error
    assert not web.at("/elsewhere")


@pytest.mark.parametrize("identity", [{}, {"key": ["link"], "alert_on": ["new", "changed"]}])
def test_a_field_that_is_given_a_type_here_alerts_nothing(identity, folder, web, old):
    old.store(item(web, "ab") | {"price": "$5"})
    web["/"] = listing("ab", "new")
    price = {"name": "price", "selector": "b", "type": "number"}
    folder.job(url=web.url, fields=["title:h2", "link:a@href", price], **identity)
    folder.spyweb("import", web.url)
    assert folder.new_titles() == ["new"]
    web["/"] = listing("ab").replace("$5", "$4")
    assert folder.new_titles() == ["ab"]
