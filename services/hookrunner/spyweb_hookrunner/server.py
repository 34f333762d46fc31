"""Passes requests for Lua endpoints to a process of their own, started on the first one."""

import asyncio
import logging
from collections.abc import Callable

from spyweb_core.errors import StorageError, UnavailableError
from spyweb_core.messages import EndpointRequest, EndpointResponse, Scripts
from spyweb_core.modules import SERVER_FILE, SERVER_HOME
from spyweb_hookrunner import replies
from spyweb_hookrunner.outside import Outside
from spyweb_hookrunner.process import STUCK, LuaProcess

log = logging.getLogger(__name__)

MAX_OPEN_REQUESTS = 256


class LuaServer:
    def __init__(self, new_process: Callable[[], LuaProcess], outside: Outside) -> None:
        self._new_process = new_process
        self._outside = outside
        self._process: LuaProcess | None = None
        self._request_slots = asyncio.Semaphore(MAX_OPEN_REQUESTS)

    async def handle(self, request: EndpointRequest) -> EndpointResponse:
        try:
            sources = await self._outside.files.read_scripts(SERVER_HOME, [SERVER_FILE])
        except StorageError as error:
            log.error("%s", error)
            sources = {}
        if not sources:
            return replies.NO_SERVER
        async with self._request_slots:
            return await self._handle(request, sources)

    async def aclose(self) -> None:
        if self._process:
            await self._process.aclose()

    async def _handle(self, request: EndpointRequest, sources: Scripts) -> EndpointResponse:
        if self._process is None or not self._process.alive:
            self._process = self._new_process()
        process = self._process
        try:
            async with process.lane() as lane:
                return await lane.handle(request, sources)
        except UnavailableError as error:
            cause = STUCK if request.name in process.culprits else str(error)
            await replies.log_endpoint_error(self._outside, request.name, cause)
            return replies.FAILED
