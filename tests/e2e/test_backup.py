"""`spyweb backup` and `spyweb restore`."""

import itertools
import re
import shlex
import subprocess
from zipfile import ZipFile

import pytest

from tests.support.project import REPOSITORY, Project, clean_environment
from tests.support.waiting import wait_until
from tests.support.web import Reply, listing


@pytest.fixture
def elsewhere(tmp_path):
    return Project(tmp_path / "elsewhere")


@pytest.fixture
def shop(folder, web):
    web["/"] = listing("a")
    folder.job(url=web.url)
    folder.spyweb("run")
    return folder


def contents(root):
    files = [path for path in root.rglob("*") if path.is_file() and path.name != "data.lock"]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def test_a_busy_project_is_restored_elsewhere_as_of_one_moment(folder, elsewhere, web):
    numbers = itertools.count()
    web["*"] = lambda request: listing(*(next(numbers) for _ in range(5)))
    web["/hook"] = Reply(status=503)
    urls = [f"{web.url}/{number}" for number in range(3000)]
    folder.job(urls=urls, workers=2, webhook={"url": f"{web.url}/hook"})
    folder.write("jobs/shop/hooks.lua", 'require("lib.tools")')
    folder.write("lib/tools.lua", 'store_set("kept", "yes")')
    monitor = folder.start()
    wait_until(monitor.titles)
    name = folder.spyweb("backup").stdout.split()[-1]
    monitor.kill()
    assert (folder.root / name).stat().st_mode & 0o777 == 0o600

    elsewhere.spyweb("restore", str(folder.root / name))
    assert elsewhere.sql("PRAGMA integrity_check") == [("ok",)]
    stored = elsewhere.stored()
    assert stored == folder.stored()[: len(stored)] != []
    assert elsewhere.sql("SELECT value FROM lua_user") == [("yes",)]

    # The alerts that were pending are sent, and their items are known.
    web.requests.clear()
    web["/hook"], web["*"] = "", listing(stored[0]["title"])
    elsewhere.job(url=web.url, webhook={"url": f"{web.url}/hook"})
    assert elsewhere.new_titles() == []
    assert web.alerted_titles() == [fields["title"] for fields in stored]
    assert elsewhere.sql("SELECT count(*) FROM seen") == [(len(stored),)]


def test_it_holds_the_projects_files_and_nothing_that_can_be_rebuilt(shop, elsewhere, tmp_path):
    for name in (".git/HEAD", "env/pyvenv.cfg", "env/lib/x.py", ".env", "ui/é.html", "tool.sh"):
        shop.write(name, name)
    (shop.root / "tool.sh").chmod(0o755)
    Project(tmp_path / "outside").write("linked.lua", "return 1")
    for name, target in {"shared": tmp_path / "outside", "loop": ".", "broken": "none"}.items():
        (shop.root / name).symlink_to(target)
    shop.spyweb("backup", "monday")
    shop.spyweb("backup", "tuesday")

    elsewhere.spyweb("restore", str(shop.root / "tuesday"))
    assert sorted(contents(elsewhere.root)) == [
        *(".env", "data", "jobs/shop/config.toml", "shared/linked.lua", "tool.sh", "ui/é.html")
    ]
    assert (elsewhere.root / "tool.sh").stat().st_mode & 0o777 == 0o755


def test_a_linked_database_stays_linked_and_copies_do_not_pile_up(shop, tmp_path):
    (shop.root / "data").rename(tmp_path / "volume")
    (shop.root / "data").symlink_to(tmp_path / "volume")
    shop.spyweb("backup", "--database-only")
    shop.spyweb("backup", "../all.zip")
    assert not any(name.endswith(".db") for name in ZipFile(tmp_path / "all.zip").namelist())
    shop.sql("DELETE FROM records")
    shop.spyweb("restore", "../all.zip", "--force")
    assert (shop.root / "data").is_symlink()
    assert len(shop.stored()) == 1


def test_nothing_is_overwritten_unless_asked(shop, web):
    shop.spyweb("backup", "../backup.zip")
    assert "exists already" in shop.spyweb("backup", "../backup.zip", expect=1).stderr
    web["/"] = listing("a", "b")
    shop.job(url=web.url, interval=5)
    monitor = shop.start()
    wait_until(lambda: "b" in monitor.titles())
    assert "stop it first" in shop.spyweb("restore", "../backup.zip", "--force", expect=1).stderr
    monitor.kill()

    before = contents(shop.root)
    refusal = shop.spyweb("restore", "../backup.zip", expect=1).stderr
    assert "would replace data, jobs/shop/config.toml; add --force" in refusal
    assert contents(shop.root) == before
    shop.spyweb("restore", "../backup.zip", "--force")
    assert "interval" not in (shop.root / "jobs/shop/config.toml").read_text()
    assert shop.new_titles() == ["b"]


@pytest.mark.parametrize("option", ["", "--database-only"])
def test_it_goes_through_pipes_to_a_database_in_another_place(option, shop, elsewhere):
    spyweb = shlex.join(shop.command)
    script = f"""{spyweb} backup - {option} > copy; {spyweb} backup - {option} |
        (cd ../elsewhere; SPYWEB_DATA=../state/db {spyweb} restore -)"""
    subprocess.run(["sh", "-ec", script], cwd=shop.root, env=clean_environment(), check=True)
    assert list(contents(elsewhere.root)) == ([] if option else ["jobs/shop/config.toml"])
    assert shop.spyweb("run", SPYWEB_DATA="../state/db").stdout == ""


def test_a_damaged_backup_changes_nothing(shop):
    shop.spyweb("backup", "../good.zip")
    shop.spyweb("backup", "../good.db", "--database-only")
    archive, database = [(shop.root / f"../good.{kind}").read_bytes() for kind in ("zip", "db")]
    before = contents(shop.root)
    for content, message in [
        (archive[:-100], "damaged or cut short"),
        (archive[:500] + bytes(50) + archive[550:], "damaged or cut short"),
        (database[:8192], "malformed"),
        (b"", "not a file that `spyweb backup` wrote"),
    ]:
        shop.write("../bad", content)
        assert message in shop.spyweb("restore", "../bad", "--force", expect=1).stderr
    assert "No such file" in shop.spyweb("restore", "none", expect=1).stderr
    assert contents(shop.root) == before


def test_no_name_in_a_backup_leads_out_of_the_project(shop, elsewhere, tmp_path):
    shop.spyweb("backup", "../backup.zip")
    with ZipFile(tmp_path / "backup.zip", "a") as archive:
        archive.writestr("project/../../../stray", "")
    elsewhere.spyweb("restore", "../backup.zip")
    assert list(tmp_path.rglob("stray")) == [elsewhere.root / "stray"]


def test_what_cannot_be_backed_up_is_explained(folder, web):
    assert "is this the project's folder?" in folder.spyweb("backup", expect=1).stderr
    folder.job(url=web.url)
    assert "only files are backed up" in folder.spyweb("backup", "../files.zip").stderr
    assert "there is no folder none" in folder.spyweb("backup", "none/b.zip", expect=1).stderr
    folder.write("data", "redb")
    assert "not a SQLite database" in folder.spyweb("backup", expect=1).stderr
    assert sorted(contents(folder.root)) == ["data", "jobs/shop/config.toml"]


def test_the_manuals_commands_take_a_project_back(shop, web):
    page = (REPOSITORY / "docs/operations.md").read_text()
    backup, restore = re.findall(r"^spyweb ((?:backup|restore) .*)", page, re.MULTILINE)
    shop.spyweb(*backup.split())
    web["/"] = listing("a", "b")
    assert shop.new_titles() == ["b"]
    shop.spyweb(*restore.split())
    assert shop.new_titles() == ["b"]
