"""`spyweb alert-test`: a sample to each of a job's destinations, past the outbox."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from spyweb.commands.choosing import choose_job, loaded_catalog
from spyweb.link import Link
from spyweb.wiring import workbench
from spyweb_core import runtime
from spyweb_core.channels import label_of, sample_deliveries
from spyweb_core.errors import SpywebError
from spyweb_core.logs import complain, say
from spyweb_core.messages import Delivery
from spyweb_core.protocols import Fetcher
from spyweb_core.settings import Settings


def alert_test(root: Path, settings: Settings, link: Link, wanted: str) -> int:
    entry = choose_job(loaded_catalog(root, settings).entries.values(), wanted)
    if entry.job is None:
        raise SpywebError(entry.error)
    if not (deliveries := sample_deliveries(entry)):
        raise SpywebError(
            f"job '{entry.name}' has nowhere to send alerts; add alerts = [\"...\"] or a [webhook]"
        )
    return 0 if runtime.run(_send_all(root, settings, link, deliveries)) else 1


async def _send_all(root: Path, settings: Settings, link: Link, deliveries: list[Delivery]) -> bool:
    with TemporaryDirectory() as folder:
        async with workbench(root, Path(folder, "data"), settings, link) as (_, outside):
            return all(await asyncio.gather(*(_send(outside.fetcher, each) for each in deliveries)))


async def _send(fetcher: Fetcher, delivery: Delivery) -> bool:
    result, label = await fetcher.deliver(delivery), label_of(delivery.destination)
    if result.outcome == "delivered":
        say(f"Sent to {label}")
    else:
        complain(f"Not sent to {label}: {(result.error or '').removeprefix(f'{label}: ')}")
    return result.outcome == "delivered"
