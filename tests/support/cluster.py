"""The five services as processes of their own."""

import json

from tests.support.project import request
from tests.support.waiting import wait_until
from tests.support.web import free_port

ROLES = ("api", "scheduler", "fetcher", "hookrunner", "store")


class Cluster:
    """Real `spyweb serve` processes. All but the store run in an empty folder."""

    def __init__(self, project, broker, elsewhere):
        self.project = project
        self.broker = broker
        self.services = {role: [] for role in ROLES}
        self._elsewhere = elsewhere

    def launch(self, role, **environment):
        port, probe_port = free_port(), free_port()
        service = self.project.spawn(
            ["serve", role],
            port,
            self.project.root if role == "store" else self._elsewhere,
            SPYWEB_NATS_URL=self.broker.url,
            SPYWEB_PORT=str(port),
            SPYWEB_PROBE_PORT=str(probe_port),
            **environment,
        )
        service.probe = lambda path="/readyz": probe(probe_port, path)
        self.services[role].append(service)
        return service

    def start(self, *roles):
        """Returns the gateway, if there is one."""
        for service in [self.launch(role) for role in roles or ROLES]:
            wait_until(lambda service=service: service.probe() == 200)
        for gateway in self.services["api"][-1:]:
            wait_until(gateway.is_up)
            return gateway
        return None

    def members(self, role):
        done = self.project.spyweb("status", "--json", SPYWEB_NATS_URL=self.broker.url)
        return [each for each in json.loads(done.stdout)["services"] if each["role"] == role]


def probe(port, path):
    try:
        return request(port, path).status
    except ConnectionError:
        return None
