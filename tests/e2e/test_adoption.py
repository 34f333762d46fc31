"""Databases as SpyWeb 1.6 wrote them. Each value here is spelt as its scanner spelt it."""

import json
import time

import pytest
import xxhash

from tests.support.web import listing, redirect

SCHEMA = (
    "CREATE TABLE records (job_id TEXT NOT NULL, rev_ts INTEGER NOT NULL, json TEXT NOT NULL, "
    "PRIMARY KEY (job_id, rev_ts))",
    "CREATE TABLE seen (hash TEXT PRIMARY KEY)",
    "CREATE TABLE lua_user (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)
FIELDS = ["title:h2", "link:a@href", "image:img@src"]

# The markup of a title, an href and a src; then what SpyWeb stored for each.
ITEMS = [
    (("$<b>5</b>.99", "/a", ""), ("$ 5 .99", "{base}/a", "")),
    (("Caf&eacute; <!-- ad -->bar", "/b", ""), ("Caf&eacute; <!-- ad -->bar", "{base}/b", "")),
    (("Stove<script>x=1</script>", "/c", ""), ("Stove x=1", "{base}/c", "")),
    (("&amp;lt;tag", "/d", ""), ("<tag", "{base}/d", "")),
    (("Folder", "sub/e/", "i/e.png"), ("Folder", "{base}/old/sub/e", "i/e.png")),
    (("Accent", "/é f", "/f.png"), ("Accent", "{base}/é f", "/f.png")),
    (("Query", "?id=7", ""), ("Query", "{base}/old/?id=7", "")),
    (("Anchor", "#top", ""), ("Anchor", "#top", "")),
    (("Host", "https://Example.com", ""), ("Host", "https://Example.com", "")),
    (("Up", "../g//h", ""), ("Up", "{base}/g/h", "")),
]


def spyweb_hash(fields, names):
    chosen = {name: fields[name] for name in names or fields}
    return xxhash.xxh3_64_hexdigest("".join(f"{k}\0{chosen[k]}\0" for k in sorted(chosen)).encode())


def write_spyweb_database(project, rows, hash_fields=()):
    for statement in SCHEMA:
        project.sql(statement)
    for number, fields in enumerate(rows):
        at, digest = time.time_ns() + number, spyweb_hash(fields, hash_fields)
        record = {"fields": fields, "timestamp": at, "hash": digest, "match_key": []}
        project.sql("INSERT INTO records VALUES ('shop', ?, ?)", at, json.dumps(record))
        project.sql("INSERT INTO seen VALUES (?)", digest)


def page(*items):
    return "".join(
        f'<div class="item"><h2>{title}</h2><a href="{href}"></a><img src="{src}"><i>9</i></div>'
        for title, href, src in items
    )


@pytest.mark.parametrize("hash_fields", [[], ["link"]])
@pytest.mark.parametrize("added", [[], ["stock:i"]])
def test_old_items_stay_quiet_and_a_new_one_alerts(hash_fields, added, project, web):
    rows = [
        {"title": title, "link": link.format(base=web.url), "image": image}
        for _, (title, link, image) in ITEMS
    ]
    write_spyweb_database(project, rows, hash_fields)
    project.sql("INSERT INTO lua_user VALUES ('shop:count', '3')")
    old = [markup for markup, _ in ITEMS]
    web["/old/list"], web["/moved/here/"] = (
        redirect("/moved/here/"),
        page(*old[:5], ("New", "/n", "")),
    )
    hook = {"url": f"{web.url}/hook"}
    project.job(
        url=f"{web.url}/old/list", fields=FIELDS + added, hash_fields=hash_fields, webhook=hook
    )
    project.spyweb("run")

    # The rest come back only in a later round.
    web["/moved/here/"] = page(*old)
    project.spyweb("run")
    assert web.alerted_titles() == ["New"]
    assert project.stored()[:-1] == rows
    assert project.sql("SELECT * FROM lua_user") == [("shop:count", "3")]


def test_hashes_without_records_count_for_the_jobs_of_that_time(project, web):
    write_spyweb_database(project, [{"title": "$ 5", "link": f"{web.url}/p/x"}])
    project.sql("DELETE FROM records")
    web["/"] = '<div class="item"><h2>$<b>5</b></h2><a href="/p/x"></a></div>' + listing("b")
    project.job(url=web.url)
    assert project.new_titles() == ["b"]

    project.job("later", url=web.url)
    assert project.new_titles() == ["$5", "b"]


def test_a_field_that_the_scanner_could_not_read_alerts_nothing(project, web):
    write_spyweb_database(project, [{"title": "", "link": f"{web.url}/p/a"}])
    web["/"] = listing("a", "b")
    project.job(url=web.url, fields=["title:h2, h3", "link:a@href"])
    assert project.new_titles() == ["b"]


def test_adding_a_field_alerts_nothing(project, web):
    web["/"] = listing("a", "b")
    project.job(url=web.url)
    project.spyweb("run")
    web["/"] = listing("c", "a", "b")
    project.job(url=web.url, fields=["title:h2", "link:a@href", "price:b"])
    assert project.new_titles() == ["c"]
