"""The project whose state the fixtures hold. `python -m tests.formats.project FILE` makes one.

A fixture is never changed once its format is released; a new format gets a new file.
"""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from spyweb.link import direct
from spyweb_core.archive import Archive
from spyweb_core.browsers import Profile, Profiles
from spyweb_core.clock import Clock
from spyweb_core.messages import Member
from spyweb_core.sites import Sites
from spyweb_store.database import open_database
from spyweb_store.roster import Roster
from tests.changes.shop import DOWN, FIELDS, KEYED, card, shelf
from tests.support.project import Project
from tests.support.running import loaded
from tests.support.waiting import wait_until
from tests.support.web import Reply, Web

# The test's server plays a proxy for it, so that links do not depend on a port.
SITE = "http://127.0.0.1:1"
STOCK = dict.fromkeys("abcdef", 5)
HOOKS = """
db_exec("CREATE TABLE IF NOT EXISTS notes (text TEXT)")
function on_success()
    db_exec("INSERT INTO notes VALUES ('seen')")
    store_set("rounds", tostring(tonumber(store_get("rounds") or "0") + 1))
    global_store_set("a:b", "kept")
end
function before_webhook(payload) %s end
"""


def write_jobs(project, web, *, mended):
    def job(name, **config):
        config = {"url": f"{SITE}/{name}", "fields": FIELDS} | config
        hook = {"url": f"{web.url}/hook-{name}"}
        project.job(name, proxy={"urls": [web.url]}, webhook=hook, **config)

    project.write("jobs.toml", f'alerts = ["{web.url.replace("http", "json")}/notices"]')
    job("plain", keep_cookies=True)
    job("keyed", **KEYED, detail={"fields": ["maker:p"]})
    job("moving", **KEYED, url=None, urls=[f"{SITE}/left", f"{SITE}/right"])
    job("redesigned")
    job("refused")
    job("scripted")
    project.write(
        "jobs/scripted/hooks.lua", HOOKS % ("return payload" if mended else "error('no')")
    )


def _live_through_some_rounds(project, web):
    write_jobs(project, web, mended=False)
    project.job("plain", url=f"{SITE}/plain", proxy={"urls": [web.url]}, keep_cookies=True)
    web["*"] = "<p>Ash"
    web["/plain"] = Reply(shelf(a=1), headers={"Set-Cookie": "visitor=7"})
    web["/keyed"], web["/redesigned"] = shelf(a=1, b=1, c=1), shelf(**STOCK)
    web["/left"], web["/right"] = shelf(a=1), shelf(b=1)
    web["/refused"] = web["/scripted"] = shelf(a=1)
    web["/hook-refused"] = Reply(status=410)
    project.spyweb("run", expect=1)

    write_jobs(project, web, mended=False)
    web["/plain"], web["/hook-plain"] = shelf(a=1, b=2), Reply(status=503)
    web["/redesigned"] = shelf(price_tag="i", **STOCK, g=1)
    web["/left"], web["/right"] = DOWN, shelf(b=1) + card("a", 2)
    for web["/keyed"] in (shelf(a=2, b=1), shelf(a=2)):
        project.spyweb("run", expect=1)


async def _add_what_no_round_makes(project):
    async with loaded(project, direct, Clock()) as monitor:
        await monitor.store.gateway_key("key")
        await monitor.connect(Archive).set_feed_token("token", "keyed", "feed-token")
        await monitor.connect(Sites).pause("pause", "paused.test", 3600)
        profiles = monitor.connect(Profiles)
        await profiles.borrow("borrow", "scripted", "holder")
        await profiles.save("save", "scripted", "holder", Profile(cookies=b"[]"))
        await profiles.give_back("give back", "scripted", "holder")
    async with open_database(project.root / "data", Clock()) as database:
        roster = Roster(database)
        await roster.join("join", Member("scheduler", "one", "host"))
        await roster.lead("lead", "one")


def make(target):
    with tempfile.TemporaryDirectory() as folder, Web() as web:
        project = Project(Path(folder, "project"))
        _live_through_some_rounds(project, web)
        monitor = project.start()
        wait_until(lambda: project.sql("SELECT indexed FROM _spyweb_search_mark")[0][0])
        monitor.stop()
        asyncio.run(_add_what_no_round_makes(project))
        # As after a kill, with a hash that has yet to reach `seen`.
        [(latest,)] = project.sql(
            "SELECT json_extract(json, '$.hash') FROM records WHERE job_id = 'refused'"
        )
        project.sql("DELETE FROM _spyweb_seen WHERE hash = ? AND job_id = 'refused'", latest)
        project.sql("INSERT INTO _spyweb_fresh VALUES ('refused', json_object(?, ''))", latest)
        project.sql("VACUUM")
        shutil.copy(project.root / "data", target)


if __name__ == "__main__":
    make(sys.argv[1])
