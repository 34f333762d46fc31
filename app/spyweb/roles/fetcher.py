"""`spyweb serve fetcher`."""

from contextlib import aclosing

from spyweb.roles import Process
from spyweb_core import rpc
from spyweb_core.browsers import Browsers
from spyweb_core.cluster.remote import Remote, serving
from spyweb_core.cluster.work_queue import WorkQueue
from spyweb_core.protocols import Fetcher, Members
from spyweb_core.tasks import background
from spyweb_fetcher.service import HttpFetcher


async def serve(process: Process) -> None:
    remote, queue = Remote(process.bus), WorkQueue(process.bus)
    local = HttpFetcher(remote.client, process.settings)
    fetcher: Fetcher = local
    browsers: Browsers = local.browsers
    async with (
        aclosing(local),
        background(
            process.stay_listed(lambda: queue.done, lambda: local.browsers_running),
            local.browsers.close_orphans(remote.client(Members)),
        ),
        serving(process.bus, Browsers, browsers, local.browsers.address),
        serving(process.bus, Browsers, browsers),
        serving(process.bus, Fetcher, fetcher),
    ):
        await process.serving.wait()
        # Twice the pages, so that the pool has a queue in which jobs can take turns.
        slots = process.settings.fetch_slots, 2 * local.limits.open_pages
        await queue.consume(rpc.serve(Fetcher, fetcher), *slots, process.stop)
