import pytest

from tests.cluster.conftest import cluster, cold_cluster
from tests.support.programs import need

__all__ = ["cluster", "cold_cluster"]


@pytest.fixture(autouse=True)
def chromium():
    return need("chromium")


@pytest.fixture(params=["one process", "nats"])
def start(request, folder):
    """Starts the project, and returns its gateway. `start.fetcher()` is what has the browsers."""

    def in_one_process(**environment):
        monitor = folder.start(**environment)
        in_one_process.fetcher = lambda: monitor
        return monitor

    def on_nats(**environment):
        services = request.getfixturevalue("cluster")
        services.launch("store", **environment)
        on_nats.fetcher = lambda: services.services["fetcher"][-1]
        return services.start("api", "scheduler", "fetcher", "hookrunner")

    return on_nats if request.param == "nats" else in_one_process
