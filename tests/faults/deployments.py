"""The two ways to run a project, as parts that can be killed and stalled."""

import psutil

from tests.support.broker import Broker
from tests.support.cluster import ROLES
from tests.support.waiting import wait_until


def _started(service, sign):
    """Known by its log, since over hundreds of starts a port chosen in advance may be taken."""
    wait_until(lambda: sign in service.log or service.process.poll() is not None)
    assert service.process.poll() is None, service.log
    return service


class OneProcess:
    parts = ("main", "main", "child")
    longest_stall = 3.0

    def __init__(self, project):
        self._project = project

    def start(self):
        self._main = _started(self._project.spawn(["start", "--port", "0"], 0), "Listening on")

    def processes_of(self, part):
        main = psutil.Process(self._main.process.pid)
        return [main] if part == "main" else main.children()

    def revive(self, part):
        if part == "main":
            self._main.process.wait()
            self.start()

    def close(self):
        pass


class OnNats:
    parts = (*ROLES, "store", "fetcher", "nats", "wiped nats", "child")
    # Longer than a lease, and than a fetcher may keep a cycle in silence.
    longest_stall = 18.0

    def __init__(self, project):
        self._project = project
        self._broker = Broker(project.root.parent)
        self._services = {role: [] for role in ROLES}

    def start(self):
        self._broker.start()
        self._serve(*ROLES, "fetcher", "hookrunner", "scheduler")
        _started(self._services["api"][0], "Listening on")  # So the store has made its tables.

    def _serve(self, *roles):
        settings = {"SPYWEB_NATS_URL": self._broker.url, "SPYWEB_PORT": "0"}
        services = [self._project.spawn(["serve", role], 0, **settings) for role in roles]
        for role, service in zip(roles, services, strict=True):
            self._services[role].append(_started(service, "connected to NATS"))

    def processes_of(self, part):
        if part.endswith("nats"):
            return [psutil.Process(self._broker.process.pid)]
        roles = ("hookrunner", "fetcher") if part == "child" else (part,)
        services = [psutil.Process(s.process.pid) for role in roles for s in self._services[role]]
        return [c for each in services for c in each.children()] if part == "child" else services

    def revive(self, part):
        if part.endswith("nats"):
            self._broker.close()
            if part == "wiped nats":
                self._broker.wipe()
            self._broker.start()
        elif part != "child":
            services = self._services[part]
            services[:] = [each for each in services if each.process.poll() is None]
            self._serve(part)

    def close(self):
        self._broker.close()
