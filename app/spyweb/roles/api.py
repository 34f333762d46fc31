"""`spyweb serve api`."""

from spyweb.roles import Process
from spyweb_api.backend import Backend, Cluster
from spyweb_api.service import Gateway, listen
from spyweb_core.cluster.remote import Remote
from spyweb_core.cluster.work_queue import WorkQueue
from spyweb_core.protocols import Endpoints, Fetcher, Members
from spyweb_core.tasks import background

# A client would rather have an error than wait longer.
_PATIENCE_SECONDS = 10.0


async def serve(process: Process) -> None:
    remote = Remote(process.bus, _PATIENCE_SECONDS)
    members, queue = remote.client(Members), WorkQueue(process.bus)

    async def see_cluster() -> Cluster:
        services = await members.members()
        browsers = sum(member.browsers for member in services)
        return Cluster(True, services, await queue.backlog(), browsers)

    backend = Backend.of(
        remote.client, remote.client(Endpoints), remote.client(Fetcher), see_cluster
    )
    with listen(process.settings) as listener:
        async with background(process.stay_listed()):
            await process.serving.wait()
            await Gateway(backend, process.settings).serve(listener, process.stop)
