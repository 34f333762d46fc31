"""For a fetcher that is tested alone."""

import asyncio

from spyweb_core.sites import Restrictions


class _NoRestrictions:
    async def restrictions(self, revision):
        if revision:
            await asyncio.Event().wait()
        return Restrictions("none")


def no_store(protocol):
    return _NoRestrictions()
