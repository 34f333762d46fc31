import pytest

from tests.api.served import served


@pytest.fixture
async def api(folder, clock):
    """The gateway of an empty project, with no scheduler."""
    async with served(folder, clock) as gateway:
        yield gateway


@pytest.fixture
async def linked_api(folder, clock, link):
    """The same, in each way that services can be joined."""
    async with served(folder, clock, link) as gateway:
        yield gateway
