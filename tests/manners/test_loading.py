"""Secrets, channels, overrides and reloads."""

import re
from urllib.parse import quote

import pytest

from spyweb_core.errors import SpywebError
from spyweb_store.project import job_files
from spyweb_store.project.catalog import Catalog
from spyweb_store.project.job_files import entry_from_table
from tests.support.project import DEFAULT_JOB, REPOSITORY, toml
from tests.support.web import Reply, listing

URL = "http://shop.test/"
ONE, TWO = "ntfy://ntfy.test/one", "ntfy://ntfy.test/two"
ENVIRONMENT = {"SPYWEB_KEY": "hunter2 /#é\n", "SPYWEB_EMPTY": "", "SPYWEB_API_KEY": "k"}


def draft(**config):
    return entry_from_table({"name": "a", "url": URL, **DEFAULT_JOB, **config}, environ=ENVIRONMENT)


def load(catalog):
    catalog.load()
    return catalog.entries


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"url": "${SPYWEB_NONE}"}, "url: the environment variable SPYWEB_NONE is not set"),
        ({"headers": {"A": "${SPYWEB_EMPTY}"}}, "headers.A: the environment variable SPYWEB_EMPTY"),
        ({"body": "${SPYWEB_API_KEY}"}, "body: SPYWEB_API_KEY is SpyWeb's own"),
        ({"alerts": "${SPYWEB_NATS_URL}"}, "SPYWEB_NATS_URL is SpyWeb's own"),
        ({"name": "${SPYWEB_KEY}"}, "name: is shown everywhere"),
        ({"selector": "${SPYWEB_KEY} >"}, "selector: '*** >' is not"),
        ({"alerts": ["hunter2"]}, "alerts[1]: is not a channel URL"),
        ({"alerts": [ONE, "https://chat.test/hunter2"]}, "alerts[2]: is not a channel URL"),
        ({"alerts": ["slack://hunter2"]}, "alerts[1]: "),
        ({"alerts": ["mailto://ann:hunter2@mail.test?pgpprv=/etc/key"]}, "may not name a file"),
        ({"alerts": ["discord://123/hunter2?template=/etc/passwd"]}, "alerts[1]: "),
        ({"alerts": ["syslog://"]}, "alerts[1]: runs on the machine itself"),
        ({"cron": "61 * * * *"}, "cron: bad minute"),
        ({"cron": "every day"}, "cron: wrong number of fields"),
        ({"cron": "0 3 * * *", "active_hours": "8-20"}, "cron: never falls inside active_hours"),
        ({"active_hours": "08:00"}, 'active_hours[1]: must be like "08:00-20:00"'),
        ({"active_hours": ["8-9", "8-25"]}, "active_hours[2]: has a time that is on no clock"),
        ({"active_hours": "8-8"}, "ends when it starts"),
        (
            {"timezone": "New York"},
            'timezone: must be the name of a time zone, such as "America/New_York"',
        ),
        ({"method": "GET /"}, "method: must be one word"),
    ],
)
def test_mistakes(config, advice):
    error = draft(**config).error
    assert advice in error
    assert "hunter2" not in error


def test_references_are_filled_in_and_hidden():
    entry = draft(
        url=URL + "?q=${SPYWEB_KEY}",
        body={"a": ["${SPYWEB_KEY}", "$${SPYWEB_KEY}", "${TOKEN}"]},
        proxy={"urls": ["http://ann:${SPYWEB_KEY}@proxy.test"]},
    )
    assert entry.job.body == {"a": ["hunter2 /#é", "${SPYWEB_KEY}", "${TOKEN}"]}
    assert entry.job.proxy.urls == ["http://ann:hunter2%20%2F%23%C3%A9@proxy.test"]
    assert "${TOKEN} is plain text" in entry.warnings[0]
    for shown in (
        "hunter2 /#é",
        quote("hunter2 /#é"),
        "hunter2%20/#%C3%A9",
        "hunter2+%2F%23%C3%A9",
    ):
        assert entry.job.redact(f"at {shown}.") == "at ***."


def test_a_secret_is_used_and_shown_nowhere(project, web):
    web["/hunter2/list"], web["/hunter2/down"] = listing("a"), Reply(status=500)
    urls = [web.url + "/${SPYWEB_KEY}/down", web.url + "/${SPYWEB_KEY}/list"]
    project.job(urls=urls, webhook={"url": "http://${SPYWEB_HOOK}:1/"})
    assert "SPYWEB_KEY is not set" in project.spyweb("check").stderr
    secrets = {"SPYWEB_KEY": "hunter2", "SPYWEB_HOOK": "127.0.0.77"}
    for arguments, code in ((["check"], 0), (["debug", "shop"], 1), (["run"], 1)):
        done = project.spyweb(*arguments, expect=code, **secrets)
        assert not re.search("hunter2|127.0.0.77", done.stdout + done.stderr), arguments
    monitor = project.start(**secrets)
    shown = [monitor.get(path) for path in ("/api/status", "/api/jobs/shop/activity")]
    assert not re.search("hunter2|127.0.0.77", f"{shown}{monitor.log}")
    assert len(project.stored()) == 1


def test_a_job_has_its_own_channels_or_the_projects_also_when_broken(folder):
    folder.write("jobs.toml", f'Alerts = ["{ONE}"]')
    folder.job("inherits", url=URL)
    folder.job("own", url=URL, alerts=[TWO])
    folder.job("silent", url=URL, alerts=[])
    folder.job("invalid", alerts=[TWO, "${SPYWEB_NONE}"])
    folder.write("jobs/unparsed/config.toml", f'name = oops\nalerts = [\n"{TWO}",\n]')
    folder.write("jobs/bare/config.toml", "[[")
    assert {entry.folder[5:]: entry.channels for entry in load(Catalog(folder.root)).values()} == {
        "inherits": [ONE],
        "own": [TWO],
        "silent": [],
        "invalid": [TWO],
        "unparsed": [TWO],
        "bare": [ONE],
    }


def test_editing_the_projects_channels_restarts_no_job(folder):
    catalog = Catalog(folder.root)
    folder.job(url=URL)
    digest = load(catalog)["shop"].digest
    for text, channels, error in (
        (f'alerts = "{ONE}"', [ONE], None),
        ('alerts = "${SPYWEB_NONE}"', [ONE], "SPYWEB_NONE"),
        ("alerts = [", [ONE], None),
        (f'alerts = "{TWO}"', [TWO], None),
        ("", [], None),
    ):
        folder.write("jobs.toml", text)
        entry = load(catalog)["shop"]
        assert (entry.digest, entry.channels) == (digest, channels)
        assert error in entry.error if error else entry.error is None


def test_a_reload_validates_only_what_was_edited(folder, monkeypatch):
    def write(interval):
        jobs = ({"name": "a"}, {"name": "b", "interval": interval})
        folder.write(
            "jobs.toml",
            "".join("[[jobs]]\n" + toml({"url": URL, **DEFAULT_JOB, **job}) for job in jobs),
        )
        folder.job("c", url=URL)
        folder.job("d", url=URL, interval=interval)

    catalog, built, build = Catalog(folder.root), [], job_files.build_job
    write(1)
    load(catalog)
    monkeypatch.setattr(
        job_files,
        "build_job",
        lambda table, **more: built.append(table["name"]) or build(table, **more),
    )
    write(2)
    assert [entry.job.interval for entry in load(catalog).values()] == [600, 2, 600, 2]
    assert built == ["b", "d"]


def test_overrides(folder):
    folder.job(urls=[URL], headers={"A": "1", "x-id": "old"})
    catalog = Catalog(folder.root)
    catalog.overrides = ("Interval=5", "headers.X-Id=7", f"url={URL}?a=b", 'keywords=["a"]')
    job = load(catalog)["shop"].job
    assert (job.interval, job.headers, job.keywords) == (5, {"A": "1", "X-Id": "7"}, ["a"])
    assert (job.url, job.urls) == (f"{URL}?a=b", None)
    for pair, advice in (
        ("interval", "key=value"),
        ("intervall=5", "nearest known key is 'interval'"),
    ):
        catalog.overrides = (pair,)
        with pytest.raises(SpywebError, match=advice):
            catalog.load()


def test_the_examples_in_the_docs_load(folder, monkeypatch):
    """They are only loaded, since the channels among them are real services."""
    manners, alerts = (
        (REPOSITORY / "docs" / each).read_text() for each in ("manners.md", "alerts.md")
    )
    for name in re.findall(r"\$\{(SPYWEB_\w+)\}", manners + alerts):
        monkeypatch.setenv(name, f"123456789:{'t' * 35}")
    folder.write("jobs.toml", re.search(r"^alerts = .*", alerts, re.MULTILINE)[0])
    for example in re.findall(r"```toml\n(.*?)```", manners, re.DOTALL):
        folder.write("jobs/example/config.toml", example)
        [entry] = load(Catalog(folder.root)).values()
        assert (entry.error, entry.warnings, len(entry.channels)) == (None, [], 2)
