"""One attempt to deliver an alert, and what the receiver's answer means."""

import asyncio

from spyweb_core.messages import Delivery, DeliveryResult
from spyweb_core.requests import overlay
from spyweb_fetcher.failures import NETWORK_FAILURES, describe
from spyweb_fetcher.gate import Reach
from spyweb_fetcher.sessions import Sessions
from spyweb_fetcher.target import Target
from spyweb_fetcher.turns import retry_after_seconds

TIMEOUT = 30.0
# These say that the alert itself is unwanted. Any other failure can be mended at either end.
_FINAL = (400, 410, 422)


async def deliver(delivery: Delivery, sessions: Sessions) -> DeliveryResult:
    try:
        async with asyncio.timeout(TIMEOUT):
            return await _post(delivery, sessions)
    except NETWORK_FAILURES as error:
        return DeliveryResult("retry", describe(error, TIMEOUT).message)


async def _post(delivery: Delivery, sessions: Sessions) -> DeliveryResult:
    target = Target.parse(delivery.url)
    defaults = {"Content-Type": "application/json", "User-Agent": "SpyWeb", **target.login}
    headers = overlay(overlay(defaults, delivery.headers), {"Idempotency-Key": delivery.alert.key})
    async with await sessions.send(
        "POST", target.url, Reach.LINK_LOCAL, headers=headers, data=delivery.alert.payload
    ) as reply:
        return _result_of(reply.status, reply.headers.get("Retry-After", ""))


def _result_of(status: int, retry_after: str) -> DeliveryResult:
    if 200 <= status < 300:
        return DeliveryResult("delivered")
    error = f"the receiver answered {status}"
    if status in _FINAL:
        return DeliveryResult("rejected", error)
    if 300 <= status < 400:
        error += ", a redirect; set webhook.url to the final address"
    seconds = retry_after_seconds(retry_after)
    return DeliveryResult("too_large" if status == 413 else "retry", error, seconds)
