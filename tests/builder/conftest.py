import pytest

from tests.builder.lamp_shop import LampShop
from tests.cluster.conftest import cluster, cold_cluster  # noqa: F401
from tests.dashboard.conftest import page  # noqa: F401


@pytest.fixture
def shop(web):
    return LampShop(web)
