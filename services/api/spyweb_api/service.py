"""The api service: a FastAPI application on uvicorn."""

import asyncio
import contextlib
import logging
import os
import socket
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp

from spyweb_api.application import endpoints_app, gateway_app
from spyweb_api.backend import Backend
from spyweb_api.builder.readers import Readers
from spyweb_api.guard import Guard, is_loopback
from spyweb_core.errors import SpywebError
from spyweb_core.operations import new_op
from spyweb_core.protocols import Endpoints
from spyweb_core.settings import Settings

log = logging.getLogger(__name__)


def listen(settings: Settings) -> socket.socket:
    """Bound before anything runs, so that a busy port stops the start."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SpywebError(
            f"cannot listen on {settings.host}:{settings.port}: {cause}; "
            "choose another with --port or SPYWEB_HOST"
        ) from None


class Gateway:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend = backend
        self._settings = settings

    async def serve(self, listener: socket.socket, stop: asyncio.Event) -> None:
        address = _address_of(listener)
        key = await self._key(address)
        with contextlib.closing(Readers(self._settings.parse_seconds)) as readers:
            app = gateway_app(self._backend, readers)
            log.info("Listening on %s", address)
            await _serve(Guard(app, self._backend.archive, self._settings, key), listener, stop)

    async def _key(self, address: str) -> str:
        if self._settings.api_key or is_loopback(self._settings.host):
            return self._settings.api_key
        key = await self._backend.store.gateway_key(new_op())
        # Printed at any log level: without it nobody can get in.
        print(f"Sign in at {address}/_/#key={key}", flush=True)
        return key


async def serve_for_tests(
    endpoints: Endpoints, listener: socket.socket, stop: asyncio.Event
) -> None:
    """Only the Lua endpoints, with no key, for the length of `spyweb test`."""
    await _serve(endpoints_app(endpoints), listener, stop)


async def _serve(app: ASGIApp, listener: socket.socket, stop: asyncio.Event) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    async with asyncio.TaskGroup() as group:
        group.create_task(server.serve([listener]))
        await stop.wait()
        server.should_exit = True


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The process has one shutdown path, which sets `stop`.


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host == "0.0.0.0" else "::1" if host == "::" else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
