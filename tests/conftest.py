from contextlib import closing

import pytest
from hypothesis import settings

from spyweb.link import direct
from tests.support.broker import Broker, nats_link
from tests.support.programs import need
from tests.support.project import Project
from tests.support.serialised import serialised
from tests.support.waiting import ManualClock
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["direct", "serialised"])
def wiring(request):
    """Tests run with direct calls, and again with calls serialised and writes sent twice."""
    return request.param


@pytest.fixture(params=["direct", "serialised", "nats"])
async def link(request):
    """Tests of services are the contract of their Protocols, which every form has to keep."""
    if request.param != "nats":
        yield direct if request.param == "direct" else serialised
        return
    async with nats_link(request.getfixturevalue("shared_broker").url) as over_nats:
        yield over_nats


@pytest.fixture(scope="session")
def shared_broker(tmp_path_factory):
    with closing(Broker(tmp_path_factory.mktemp("nats"))) as broker:
        broker.start()
        yield broker


@pytest.fixture
def project(tmp_path, wiring):
    project = Project(tmp_path / "project", wiring)
    yield project
    project.close()


@pytest.fixture
def folder(tmp_path):
    """A project for tests in which no service calls another."""
    project = Project(tmp_path / "project")
    yield project
    project.close()


@pytest.fixture
def web():
    with Web() as server:
        server["/hook"] = ""
        yield server


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    executable = need("chromium")
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach only the addresses that a test gives it.
        closed_off = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=executable, args=[closed_off])
