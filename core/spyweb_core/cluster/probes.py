"""`/livez` and `/readyz`, for orchestrators."""

import contextlib
from collections.abc import AsyncIterator, Callable

from aiohttp import web

from spyweb_core.errors import SpywebError


@contextlib.asynccontextmanager
async def answering_probes(port: int, is_ready: Callable[[], bool]) -> AsyncIterator[None]:
    async def answer(request: web.BaseRequest) -> web.Response:
        statuses = {"/livez": 200, "/readyz": 200 if is_ready() else 503}
        return web.Response(status=statuses.get(request.path, 404))

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    try:
        await web.TCPSite(runner, port=port).start()
    except OSError as error:
        raise SpywebError(f"cannot listen on SPYWEB_PROBE_PORT: {error.strerror}") from None
    try:
        yield
    finally:
        await runner.cleanup()
