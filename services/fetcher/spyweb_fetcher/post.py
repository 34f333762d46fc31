"""Hands each alert to the carrier for its destination."""

import asyncio
from weakref import WeakValueDictionary

from spyweb_core.alerts import DESKTOP, WEBHOOK
from spyweb_core.environment import hidden
from spyweb_core.messages import Delivery, DeliveryResult, Notice
from spyweb_fetcher import webhooks
from spyweb_fetcher.channels import Channels
from spyweb_fetcher.desktop import Desktop
from spyweb_fetcher.gate import Reach
from spyweb_fetcher.sessions import Sessions
from spyweb_fetcher.wording import message_of

# Apart from the slots for pages, so that slow sites cannot hold up alerts.
MAX_OPEN_DELIVERIES = 512
# So that one stalled receiver, which many jobs share, cannot take them all.
MAX_OPEN_TO_ONE_URL = 32


class Post:
    def __init__(self, sessions: Sessions, desktop: Desktop) -> None:
        self._sessions = sessions
        self._desktop = desktop
        self._channels = Channels(sessions.allowed(Reach.LINK_LOCAL))
        self._slots = asyncio.Semaphore(MAX_OPEN_DELIVERIES)
        self._by_url: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def deliver(self, delivery: Delivery) -> DeliveryResult:
        result = await self._carry(delivery)
        result.error = result.error and hidden(result.error, delivery.secrets)
        return result

    async def _carry(self, delivery: Delivery) -> DeliveryResult:
        if delivery.destination == WEBHOOK:
            share = self._by_url.setdefault(delivery.url, asyncio.Semaphore(MAX_OPEN_TO_ONE_URL))
            async with share, self._slots:
                return await webhooks.deliver(delivery, self._sessions)
        if delivery.destination == DESKTOP:
            message = message_of(delivery.alert.payload)
            await self._desktop.show(Notice(message.title, message.body))
            return DeliveryResult("delivered")
        return await self._channels.deliver(delivery)
