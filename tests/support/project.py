"""A project folder, used through the `spyweb` command as a user would."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from tests.support.waiting import wait_until
from tests.support.web import free_port

REPOSITORY = Path(__file__).parents[2]
COMMANDS = {
    "direct": [str(Path(sys.executable).with_name("spyweb"))],
    "serialised": [sys.executable, "-P", str(Path(__file__).with_name("serialised.py"))],
}
DEFAULT_JOB = {
    "selector": ".item",
    "fields": ["title:h2", "link:a@href"],
    "stagger_ms": 0,
    "retries": 0,
}


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml_value(each)}' for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def toml(table):
    return "".join(
        f"{key} = {toml_value(each)}\n" for key, each in table.items() if each is not None
    )


def clean_environment(**extra):
    outside = ("SPYWEB_", "DISPLAY", "WAYLAND_", "DBUS_")
    return {name: os.environ[name] for name in os.environ if not name.startswith(outside)} | extra


class Project:
    def __init__(self, root, wiring="direct"):
        self.root = root
        self.command = COMMANDS[wiring]
        self.monitors = []
        root.mkdir(parents=True, exist_ok=True)

    def write(self, path, content):
        """Saves by rename, as editors do."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}~")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(file)

    def job(self, folder="shop", **config):
        self.write(f"jobs/{folder}/config.toml", toml({"name": folder, **DEFAULT_JOB, **config}))

    def spyweb(self, *arguments, expect=0, **environment):
        done = subprocess.run(
            [*self.command, *arguments],
            cwd=self.root,
            env=clean_environment(**environment),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def new_items(self, *arguments, expect=0):
        lines = self.spyweb("run", "--json", *arguments, expect=expect).stdout.splitlines()
        return [json.loads(line)["fields"] for line in lines]

    def new_titles(self, *arguments, expect=0):
        return [fields["title"] for fields in self.new_items(*arguments, expect=expect)]

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.root / "data", timeout=30)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def stored(self, job_id="shop"):
        rows = self.sql("SELECT json FROM records WHERE job_id = ? ORDER BY rev_ts", job_id)
        return [json.loads(text)["fields"] for (text,) in rows]

    def launch(self, *arguments, **environment):
        port = free_port()
        return self.spawn(["start", "--port", str(port), *arguments], port, **environment)

    def spawn(self, arguments, port, cwd=None, **environment):
        self.monitors.append(Monitor(self, arguments, port, cwd or self.root, environment))
        return self.monitors[-1]

    def start(self, *arguments, **environment):
        monitor = self.launch(*arguments, **environment)
        wait_until(monitor.is_up)
        return monitor

    def close(self):
        for monitor in self.monitors:
            monitor.kill()
        for monitor in self.monitors:
            print(monitor.log)
            assert "Traceback" not in monitor.log


class Monitor:
    """A running `spyweb start` or `spyweb serve`."""

    def __init__(self, project, arguments, port, cwd, environment):
        self.port = port
        self.url = f"http://127.0.0.1:{self.port}"
        self._log_path = project.root.with_name(f"output-{len(project.monitors)}-{port}.txt")
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*project.command, *arguments],
                cwd=cwd,
                env=clean_environment(**environment),
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return self.request("/_/icon.svg").status == 200
        except ConnectionError:
            return False

    def request(self, path, method="GET", headers=None, body=None):
        return request(self.port, path, method, headers, body)

    def get(self, path):
        reply = self.request(path)
        assert reply.status == 200, reply.body
        return json.loads(reply.body)

    def job(self, job_id="shop"):
        return next((job for job in self.get("/api/status")["jobs"] if job["id"] == job_id), {})

    def wait_for_health(self, health, job_id="shop"):
        return wait_until(lambda: (job := self.job(job_id)).get("health") == health and job)

    def titles(self, job_id="shop"):
        records = self.get(f"/api/records?job_id={job_id}&limit=1000")["records"]
        return [record["fields"]["title"] for record in reversed(records)]

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()


def request(port, path, method="GET", headers=None, body=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        reply.body = reply.read()
        return reply
