"""`spyweb run` on a Python config."""

import json
import re
import signal
import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY, clean_environment
from tests.support.waiting import wait_until
from tests.support.web import Reply, listing

SMALLEST = """
def indexer(o): return ["a"]
def scraper(o, url): return {"title": url}
"""
PRINTED = "{'title': 'a'}\nFinished\n"


def test_a_config_in_several_files_has_each_callable_called_in_turn(folder):
    files = {
        "init": "def initializer(o): o.token = 't'; print('initialize')",
        "indexer": "async def indexer(o): print('index'); return ['1', 'x', '2']",
        "scraper": "def scraper(o, url): return int(url), o.token",
        "result": "def on_result(o, result): print(result); assert result[0] == 1, 'no'",
        "error": "def on_error(o, error): print(o.token, type(error).__name__)",
        "finish": "def on_finish(o): print('finish', o.variance)",
    }
    for name, source in files.items():
        folder.write(f"crawl/{name}.py", source)
    imports = [f"from {name} import *" for name in files if name != "finish"]
    folder.write("crawl/config.py", "\n".join([*imports, "from .finish import *", "variance = 5"]))
    assert folder.spyweb("run", "-c", "crawl/config.py", expect=1).stdout.splitlines() == [
        *("initialize", "index", "(1, 't')", "t ValueError"),
        *("(2, 't')", "t AssertionError", "finish 5"),
    ]


@pytest.mark.parametrize(
    "arguments", ["demo", "demo/", "-c demo", "--config demo/spyder_config.py", "./demo"]
)
def test_a_folders_config_is_found_and_has_the_defaults(arguments, folder):
    folder.write("demo/spyder_config.py", "\ufeff" + SMALLEST.replace("\n", "\r\n"))
    assert folder.spyweb("run", *arguments.split()).stdout == PRINTED
    assert [path.name for path in folder.root.rglob("*")] == ["demo", "spyder_config.py"]


def test_jobs_come_first(folder, web):
    folder.write("spyder_config.py", SMALLEST)
    assert folder.spyweb("run").stdout == PRINTED

    web["/"] = listing("lamp")
    folder.job(url=web.url)
    for name in ("shop", "other"):
        folder.write(f"{name}/spyder_config.py", SMALLEST)
    assert folder.new_titles() == ["lamp"]
    assert folder.spyweb("run", "shop").stdout == ""
    for argument in (".", "./shop", "other"):
        assert folder.spyweb("run", argument).stdout == PRINTED


def test_the_default_error_handler_names_the_cause_the_line_and_the_url(folder):
    folder.write("config.py", SMALLEST.replace('{"title": url}', "o['missing']"))
    done = folder.spyweb("run", "-c", "config.py", expect=1)
    assert done.stderr == "Error: KeyError: 'missing', at config.py:3, in scraper for a\n"
    assert done.stdout == "Finished\n"


def test_set_overrides_options(folder):
    folder.write(
        "config.py",
        """from __future__ import annotations
import json
from pathlib import Path
variance, code, tags, login, _private = 5000, "1", ["x"], {"user": "a", "pin": 0}, 1
quoted, ids = "", [1, 2]
def indexer(o): return [1]
def scraper(o, url): print("noise"); return o
""",
    )
    pairs = "variance=0 code=007 tags=y login.pin=12 on=True site=http://a/?b=c more=[1,2] no="
    pairs += " quoted='1' ids=3"
    arguments = [word for pair in pairs.split() for word in ("--set", pair)]
    assert json.loads(folder.spyweb("run", "-c", "config.py", "--json", *arguments).stdout) == {
        "variance": 0,
        "code": "007",
        "tags": ["y"],
        "login": {"user": "a", "pin": 12},
        "on": True,
        "site": "http://a/?b=c",
        "more": [1, 2],
        "no": "",
        "quoted": "1",
        "ids": [3],
    }
    assert "key=value" in folder.spyweb("run", "--set", "variance", expect=2).stderr


def test_variance_delays_every_scrape_but_the_first(folder):
    folder.write(
        "config.py",
        """import random
random.uniform = lambda low, high: print("up to", high) or 0
def indexer(o): return ["a", "b"]
def scraper(o, url): return url
""",
    )
    done = folder.spyweb("run", "-c", "config.py", "--set", "variance=5000")
    assert done.stdout == "a\nup to 5.0\nb\nFinished\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "there is no file config.py"),
        ("def indexer(o:", "cannot load config.py: SyntaxError: '(' was never closed"),
        ("\nimport nowhere", "No module named 'nowhere', at config.py:2"),
        ("def indexer(o): return []", "config.py defines no scraper"),
        (SMALLEST + "def onResult(o, result): pass", "name it 'on_result'"),
        (SMALLEST + "import json as on_result", "on_result must be a function, not module"),
        (SMALLEST + "workers = 0", "the option 'workers' is wrong"),
    ],
)
def test_a_bad_config_is_explained(source, message, folder):
    if source:
        folder.write("config.py", source)
    assert message in folder.spyweb("run", "-c", "config.py", expect=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "scraper",
    [
        "def scraper(o, url): print('in', flush=True); time.sleep(600)",
        "def scraper(o, url): print('in', flush=True); time.sleep(600)\nworkers = 2",
        "async def scraper(o, url): print('in', flush=True); await asyncio.sleep(600)",
        "def scraper(o, url): print('in', flush=True)\ninterval = 600",
    ],
    ids=["plain", "pooled", "async", "between rounds"],
)
def test_a_signal_ends_the_run_with_on_finish(scraper, number, folder):
    folder.write("config.py", f"import asyncio, time\nasync def indexer(o): return [1]\n{scraper}")
    running = folder.spawn(["run", "-c", "config.py"], 0)
    wait_until(lambda: "in" in running.log)
    running.process.send_signal(number)
    assert running.process.wait(30) == 130
    assert "Finished" in running.log


def examples(language, site):
    page = (REPOSITORY / "docs/python.md").read_text().replace("https://shop.example", site)
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_manuals_examples_run(folder, web):
    web["*"] = lambda request: Reply(
        json.dumps({"path": request.path}), headers={"Content-Type": "application/json"}
    )
    plain, on_a_loop, config = examples("python", web.url)

    def output(*command):
        path = f"{folder.command[0].rpartition('/')[0]}:/usr/bin:/bin"
        environment = clean_environment(PATH=path)
        return subprocess.check_output(command, cwd=folder.root, env=environment, text=True)

    assert output(sys.executable, "-c", plain).endswith("{'path': '/items/3.json'}\nFinished\n")
    assert output(sys.executable, "-c", on_a_loop).endswith("3 new\n")
    assert output(sys.executable, "-c", on_a_loop) == "Finished\n0 new\n"
    folder.write("demo/spyder_config.py", config)
    lines = output("sh", "-ec", *examples("sh", web.url)).splitlines()
    assert [re.findall(r"(\d)\.json|$", line)[0] for line in lines] == [
        *("1", "2", ""),
        *("1", "2", "3", ""),
        *("1", "2"),
    ]
    assert (folder.root / "demo/data").exists()


def test_a_type_checker_passes_right_calls_and_catches_wrong_ones(folder):
    folder.write("right.py", examples("python", "")[1])
    folder.write(
        "wrong.py",
        """import spyweb
spyweb.run(indexer=lambda o: ["a"], scraper=lambda o: 1)
spyweb.run(indexer=lambda o: [o.site], scraper=lambda o, url: 1, variance="5").result
spyweb.walk()
""",
    )
    command = [sys.executable, "-m", "mypy", "--strict", "right.py", "wrong.py"]
    report = subprocess.run(command, cwd=folder.root, capture_output=True, text=True).stdout
    faults = set(re.findall(r"^(\S+): error.*\[(arg-type|attr-defined)\]", report, re.MULTILINE))
    assert "right.py" not in report
    assert faults == {
        ("wrong.py:2", "arg-type"),
        ("wrong.py:3", "arg-type"),
        ("wrong.py:3", "attr-defined"),
        ("wrong.py:4", "attr-defined"),
    }
