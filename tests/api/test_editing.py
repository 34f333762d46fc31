import asyncio
import json
import tomllib
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spyweb_core.errors import InvalidError, RefusedError
from spyweb_core.fields import Field
from spyweb_core.job import Detail, Job, Proxy, Retention
from spyweb_store.editing.drafts import accept, draft_with
from spyweb_store.editing.hiding import Hidden
from spyweb_store.editing.keys import config_of, rewritten
from tests.support.project import DEFAULT_JOB

JOB = {"name": "My Shop", "url": "http://127.0.0.1:1/", **DEFAULT_JOB}
COMMENTED = """\
# What it watches
Name = "shop"  # as on the sign
url = 'http://127.0.0.1:1/'
selector = ".item"
fields = [
    "title:h2",  # the headline
    "link:a@href",  # where it leads
]
Interval = 60  # a minute

# On screen
[notification]
body = '''
[[jobs]]
# not a comment
'''
"""
LISTED = (
    "# All of them\nalerts = []\n\n# The first\n[[jobs]]\nname = 'first'\nurl = 'http://127.0.0.1:1/'\n"
    "selector = 'a'\nfields = ['a:b']\n\n# The shop\n[[ jobs ]]  # here\n"
    + COMMENTED.replace("[notification]", "[jobs.notification]")
    + "\n# The last\n[[jobs]]\nname = 'last'\nurl = 'http://127.0.0.1:1/'\n"
    "selector = 'a'\nfields = ['a:b']"
)
SECRETS = """\
name = "shop"
url = "http://ann:HUSH1@127.0.0.1:1/?api_key=HUSH2"
selector = ".item"
fields = ["title:h2"]
alerts = ["json://127.0.0.1:1/HUSH3", 'json://127.0.0.1:1/HUSH4']  # was tgram://HUSH5/1
body = { password = "HUSH6", page = "1" }
webook = "http://127.0.0.1:1/HUSH7"
proxy.urls = ["http://a:HUSH8@127.0.0.1:1", "http://b:HUSH9@127.0.0.1:1"]

[headers]
Cookie = 'HUSH10'
# Authorization = "HUSH11"
User-Agent = "mine"

[webhook]
url = "http://127.0.0.1:1/HUSH12"
headers = { X-Sign = "HUSH13" }
"""
CONFIG = "/api/jobs/shop/config"


async def write(api, content, path="jobs/shop/config.toml"):
    api.project.write(path, content)
    await api.reload()
    return api.project.root / path


async def patch(api, expect=200, **changes):
    return await api.call("PATCH", CONFIG, {"config": changes}, expect)


async def put(api, expect=200, **draft):
    version = (await api.get(CONFIG))["version"]
    return await api.call("PUT", CONFIG, {"version": version, **draft}, expect)


async def test_a_job_from_creation_to_deletion(linked_api):
    api, path = linked_api, "/api/jobs/my_shop"
    made = await api.call("POST", "/api/jobs/new", {"config": JOB}, 201)
    assert (made["id"], made["config"], made["read_only"]) == ("my_shop", JOB, None)
    assert tomllib.loads((api.project.root / made["source"]).read_text()) == JOB
    await api.call("POST", "/api/jobs/new", {"config": JOB | {"name": "my-shop"}}, 409)
    await api.call("POST", f"{path}/pause")
    assert (await api.get(path))["health"] == "disabled"
    await api.call("POST", f"{path}/run", expect=409)
    await api.call("POST", f"{path}/resume")
    await api.call("POST", f"{path}/run", expect=202)

    api.store([{"title": "a"}], "my_shop")
    await api.call("PATCH", f"{path}/config", {"config": {"name": "Store"}})
    assert await api.get("/api/jobs") == [{"id": "my_shop", "name": "Store", "enabled": True}]
    await api.call("PATCH", f"{path}/config", {"config": {"id": "other"}}, 422)
    await api.call("DELETE", path)
    assert (await api.get("/api/jobs"), await api.titles(job_id="my_shop")) == ([], ["a"])
    assert list((api.project.root / "jobs").iterdir()) == []
    await api.call("DELETE", f"{path}?records=true")
    await api.get(path, expect=404)


@pytest.mark.parametrize("saved", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
@pytest.mark.parametrize("file", [("jobs/shop/config.toml", COMMENTED), ("jobs.toml", LISTED)])
async def test_an_edit_changes_nothing_else(api, file, saved):
    (path, text), (mark, newline) = file, saved

    def as_saved(text):
        return (mark + text.replace("\n", newline)).encode()

    file = await write(api, as_saved(text), path)
    file.chmod(0o600)
    assert (await api.get(CONFIG))["toml"] == COMMENTED
    await put(api, config=(await api.get(CONFIG))["config"])
    assert file.read_bytes() == as_saved(text)

    await patch(api, interval=5, fields=["title:h2", "price:b", "link:a@href"])
    text = text.replace("= 60", "= 5").replace('    "link', '    "price:b",\n    "link')
    assert file.read_bytes() == as_saved(text)
    await put(api, toml=(await api.get(CONFIG))["toml"].replace("On screen", "Shown"))
    assert file.read_bytes() == as_saved(text.replace("On screen", "Shown"))

    await patch(api, retention={"days": 3}, enabled=False, notification=None)
    [job] = [entry.job for entry in await api.monitor.store.jobs() if entry.id == "shop"]
    assert (job.retention.days, job.enabled, job.notification.body) == (3, False, "")
    assert file.stat().st_mode & 0o777 == 0o600


async def test_jobs_leave_a_list_one_by_one(api):
    file = await write(api, LISTED, "jobs.toml")
    await api.call("POST", "/api/jobs/last/pause")
    await api.call("DELETE", "/api/jobs/shop")
    kept = LISTED[: LISTED.index("# The shop")] + LISTED[LISTED.index("# The last") :]
    assert file.read_text() == f"{kept}\nenabled = false\n"
    await api.call("DELETE", "/api/jobs/first")
    await api.call("DELETE", "/api/jobs/last")
    assert file.read_text().split() == ["#", "All", "of", "them", "alerts", "=", "[]"]


async def test_a_newer_change_is_never_overwritten(api):
    await write(api, LISTED, "jobs.toml")
    version = (await api.get(CONFIG))["version"]
    await api.call("POST", "/api/jobs/first/pause")
    bodies = [json.dumps({"version": version, "config": {"interval": n}}) for n in (7, 8, 9)]
    replies = await asyncio.gather(*(api.raw(CONFIG, "PATCH", body) for body in bodies))
    assert sorted(reply.status for reply in replies) == [200, 409, 409]

    version = (await api.get(CONFIG))["version"]
    api.project.write("jobs.toml", LISTED)
    await api.call("PUT", CONFIG, {"version": version, "toml": COMMENTED}, 409)
    await api.call("DELETE", f"/api/jobs/shop?version={version}", expect=409)
    assert (api.project.root / "jobs.toml").read_text() == LISTED


async def test_files_that_cannot_be_edited_say_why(api):
    file = await write(api, COMMENTED)
    file.chmod(0o444)
    assert "jobs/shop/config.toml is read-only" in (await api.get(CONFIG))["read_only"]
    assert "read-only" in (await patch(api, 403, interval=5))["error"]
    await api.call("DELETE", "/api/jobs/shop", expect=403)
    await write(api, SECRETS + "oops")
    broken = await api.get(CONFIG)
    assert "is not valid TOML" in broken["read_only"] and "HUSH" not in str(broken)
    await api.call("DELETE", "/api/jobs/shop")
    await write(api, 'jobs = [{name = "shop"}]', "jobs.toml")
    assert "[[jobs]]" in (await patch(api, 403, interval=5))["error"]


async def test_an_invalid_job_can_be_mended(api):
    await write(api, LISTED.replace('Name = "shop"', "").replace("'last'", "'first'"), "jobs.toml")
    for name in ("shop", "last"):
        broken = next(job["id"] for job in await api.get("/api/jobs") if job.get("broken"))
        await api.call("PATCH", f"/api/jobs/{broken}/config", {"config": {"name": name}})
    assert [job["id"] for job in await api.get("/api/jobs")] == ["first", "shop", "last"]


async def test_a_check_saves_nothing(api):
    async def check(**draft):
        return await api.call("POST", "/api/jobs/check", draft)

    verdict = await check(config=JOB | {"intervall": 5})
    assert (verdict["error"], verdict["id"]) == (None, "my_shop")
    assert verdict["warnings"] == ["unknown key 'intervall'; the nearest known key is 'interval'"]
    assert (await check(config=JOB | {"interval": 0}))["error"].startswith("interval: ")
    assert "line 1" in (await check(toml="name = shop"))["error"]
    assert "nested" in (await check(toml="a = " + "[" * 5000 + "]" * 5000))["error"]
    assert await api.get("/api/jobs") == []


async def test_secrets_are_never_shown_and_survive_edits(api):
    file = await write(api, SECRETS)
    shown = await api.get(CONFIG)
    assert shown["config"]["headers"] == {"Cookie": "***", "User-Agent": "mine"}
    replies = [
        await put(api, toml=shown["toml"].replace(".item", ".thing")),
        await put(api, config=shown["config"] | {"selector": ".row"}),
        await api.call("POST", "/api/jobs/check", {"job_id": "shop", "toml": shown["toml"]}),
        *[await api.get(f"/api/{path}") for path in ("status", "overview", "jobs", "jobs/shop")],
    ]
    assert "HUSH" not in str([shown, replies])
    assert file.read_text() == SECRETS.replace(".item", ".row")
    await patch(api, alerts=shown["config"]["alerts"][1:])
    assert tomllib.loads(file.read_text())["alerts"] == ["json://127.0.0.1:1/HUSH4"]
    moved = await patch(api, keywords=[shown["config"]["webhook"]["url"]])
    assert moved["config"]["keywords"] == ["http://***"] and file.read_text().count("HUSH12") == 1
    await patch(api, 422, headers={"User-Agent": "***"})


ELSEWHERE = "http://127.0.0.1:2/"
REDIRECTIONS = [
    {"url": ELSEWHERE},
    {"URLS": [ELSEWHERE]},
    {"proxy": {"urls": [ELSEWHERE]}},
    {"headers": {"HOST": "other.test"}},
    {"webhook": {"url": ELSEWHERE}},
]


@pytest.mark.parametrize("secret", ["Bearer ${SPYWEB_TOKEN}", "typed in"])
async def test_a_secret_cannot_be_sent_elsewhere(api, monkeypatch, secret):
    monkeypatch.setenv("SPYWEB_TOKEN", "HUSH")
    headers = {"Authorization": secret}
    await api.job(headers=headers, webhook={"url": "http://127.0.0.1:1/", "headers": headers})
    for changes in REDIRECTIONS:
        assert "secret" in (await patch(api, 403, **changes))["error"]
    await patch(api, interval=5)
    await patch(api, url=ELSEWHERE, headers={"authorization": "a new one"})
    await patch(api, webhook={"url": ELSEWHERE, "headers": None})


async def test_a_secret_cannot_be_sent_by_another_method(api):
    await api.job(headers={"Authorization": "typed in"})
    assert (await patch(api, 403, method="trace"))["error"].startswith("method:")
    await patch(api, method="get")


async def test_no_reference_file_or_program_can_be_named(api, monkeypatch):
    monkeypatch.setenv("SPYWEB_TOKEN", "HUSH")
    await api.job(headers={"X-Key": "${SPYWEB_TOKEN}"})
    await patch(api, 403, headers={"User-Agent": "${SPYWEB_TOKEN}"})
    await put(api, 403, toml=COMMENTED.replace('".item"', '"\\u0024{SPYWEB_TOKEN}"'))
    refused = [
        ({"url": ELSEWHERE + "${SPYWEB_TOKEN}"}, 403),
        ({"Alerts": "${SPYWEB_UNSET}"}, 403),
        ({"url": "file:///notes.txt"}, 422),
        ({"alerts": ["syslog://"]}, 422),
    ]
    for keys, status in refused:
        await api.call("POST", "/api/jobs/new", {"config": JOB | keys}, status)
    made = await api.call("POST", "/api/jobs/new", {"config": JOB | {"name": "../../up"}}, 201)
    assert made["source"] == "jobs/up/config.toml"


async def test_lua_is_left_alone_and_never_picked_up(api):
    await api.job()
    hooks = await write(api, "-- mine", "jobs/shop/hooks.lua")
    await patch(api, 403, url="file://localhost/notes.txt")
    await write(api, "token = env_get('TOKEN')", "jobs/shop/hooks.lua")
    await patch(api, 403, url=ELSEWHERE)
    await api.call("DELETE", "/api/jobs/shop?records=true")
    made = await api.call("POST", "/api/jobs/new", {"config": JOB | {"name": "shop"}}, 201)
    assert (made["scripted"], hooks.exists()) == (False, True)


async def test_a_linked_file_stays_linked(api):
    target = await write(api, LISTED, "kept/jobs.toml")
    (api.project.root / "jobs.toml").symlink_to(target)
    await patch(api, interval=5)
    assert "Interval = 5 " in target.read_text()


SPELLINGS = [
    'headers.A = \'HUSH\'\nname = \'x\'\nheaders.B = """\nHUSH""" # kept\n',
    "webhook.url = 'HUSH'\nwebhook.headers.A = 'HUSH'\nwebhook.headers.B = 'HUSH'\n",
    "[WEBHOOK.Headers]\n A  = 'HUSH' # k\n[proxy]\nurls='h:1:a:HUSH'\n[WEBHOOK]\nURL='HUSH'",
    "alerts = [\n  'a://HUSH', # one\n  'a://HUSH' # two\n]\n[header]\nA = 'HUSH'\n",
    "body = 'user=a&password=HUSH'\n[[body2]]\nA = 'HUSH'\n#headers = { A = 'HUSH' }\n",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_secrets_are_hidden_however_they_are_spelt(text):
    hidden = Hidden(text)
    assert "HUSH" not in hidden.text
    assert hidden.restored(hidden.text)[0] == text


KEYS = st.sampled_from(["a", "b", "c", "d", "e f"])
VALUES = st.recursive(
    st.booleans() | st.integers(0, 2) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
LAYOUTS = [
    "",
    "a.b = 1\na.c = 2\nd = 3",
    "[a]\nb = [1, 2]\n[[c]]\nd = 1\n[[c]]\nd = 2",
    "[a.b]\n[c]\n[a.d]",
]


@settings(max_examples=200)
@given(st.sampled_from(LAYOUTS), st.lists(st.dictionaries(KEYS, VALUES), max_size=3))
def test_any_keys_can_be_written_over_any_layout(text, configs):
    for config in configs:
        text = rewritten(text, config)
        assert config_of(text) == config


JOB_KEYS = st.sampled_from(
    [field.name for model in (Job, Field, Detail, Proxy, Retention) for field in fields(model)]
)
ODD_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=6)
    | st.sampled_from(["***", "http://a:b@c.test/?key=d", "json://a.test", "a:b@c", "${SPYWEB_A}"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(JOB_KEYS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from([COMMENTED, SECRETS]), st.dictionaries(JOB_KEYS, ODD_VALUES, max_size=2))
def test_odd_values_are_saved_or_refused_and_show_no_secret(text, changes):
    try:
        shown = Hidden(accept(draft_with(changes, text), text).text).text
    except (InvalidError, RefusedError) as error:
        shown = str(error)
    assert "HUSH" not in shown


@pytest.mark.parametrize(("old", "new"), [("Web 2.0", "Web 2"), ("1.05", "15"), (1.05, 15)])
def test_values_that_differ_by_a_point_and_a_zero_are_not_the_same(old, new):
    text = rewritten("", {"keywords": [old], "rate_limit": 2.0})
    assert rewritten(text, {"keywords": [new], "rate_limit": 2}) == text.replace(str(old), str(new))
