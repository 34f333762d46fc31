from contextlib import closing

import pytest

from tests.support.broker import Broker
from tests.support.cluster import Cluster


@pytest.fixture
def cold_cluster(folder, tmp_path):
    """Nothing runs yet, not even NATS."""
    (tmp_path / "elsewhere").mkdir()
    with closing(Broker(tmp_path)) as broker:
        yield Cluster(folder, broker, tmp_path / "elsewhere")
    assert list((tmp_path / "elsewhere").iterdir()) == []


@pytest.fixture
def cluster(cold_cluster):
    cold_cluster.broker.start()
    return cold_cluster
