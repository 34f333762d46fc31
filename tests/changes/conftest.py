from contextlib import AsyncExitStack

import pytest

from spyweb.link import direct
from tests.changes.shop import Watcher
from tests.support.running import loaded


@pytest.fixture
async def watch(folder, web, clock):
    """Starts a job on the test's site, in this process."""
    async with AsyncExitStack() as stack:

        async def start(link=direct, hooks=None, **config):
            watcher = Watcher(folder, web, config, hooks)
            watcher.monitor = await stack.enter_async_context(loaded(folder, link, clock))
            return watcher

        yield start
