"""Answers one request with `server/init.lua`, in a VM of its own."""

import asyncio
import re
from typing import Any

from spyweb_core.job import Job
from spyweb_core.messages import EndpointRequest, EndpointResponse, Scripts
from spyweb_core.modules import SERVER_FILE, SERVER_HOME
from spyweb_hookrunner import convert
from spyweb_hookrunner.luau import LuaError, Vm
from spyweb_hookrunner.outside import Home, Outside
from spyweb_hookrunner.replies import FAILED, INVALID, JSON, NOT_FOUND, TEXT, log_endpoint_error
from spyweb_hookrunner.script import Script

_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_FRAMING = (
    b"transfer-encoding",
    b"content-length",
    b"connection",
    b"keep-alive",
    b"upgrade",
    b"trailer",
)


def server_script(sources: Scripts, outside: Outside) -> Script:
    home = Home(SERVER_HOME, "server.log", "__server")
    script = Script(home, sources, outside, Job.lua_time_limit, Job.lua_memory_mb)
    script.add_glue("routes")
    return script


class Exchange:
    """The reply may be ready before the script is done: what it deferred can wait for long."""

    def __init__(self, script: Script, request: EndpointRequest) -> None:
        self.reply: asyncio.Future[EndpointResponse] = asyncio.get_running_loop().create_future()
        self.task = asyncio.create_task(self._run())
        self._script = script
        self._request = request
        self._response: EndpointResponse | None = None
        self._errors: list[str] = []

    async def _run(self) -> None:
        try:
            await self._call_handler()
        except LuaError as error:
            self._errors.append(str(error))
        finally:
            await self._log_errors()
            self._response = self._response or FAILED
            self._release()
            await self._script.aclose()

    async def _call_handler(self) -> None:
        script, request = self._script, self._request
        await script.run_files([SERVER_FILE])
        route = (request.public, request.method.lower(), request.name)
        [handler] = await script.vm.call(script.glue["find_handler"], *route)
        if handler is None:
            self._response = NOT_FOUND
            return
        await script.vm.call(
            handler,
            self._request_table(),
            on_defer_error=self._errors.append,
            on_return=self._take_response,
            on_wait=self._release,
        )

    def _request_table(self) -> dict[str, Any]:
        request = self._request
        return {
            "method": request.method,
            "path": request.path,
            "path_args": request.path_args or {},
            "query": request.query,
            "headers": self._script.glue["any_case"](self._script.vm.to_lua(request.headers)),
            "body": request.body,
            "client_ip": request.client_ip,
        }

    def _take_response(self, results: tuple[Any, ...]) -> None:
        self._response = _response_of(self._script.vm, next(iter(results), None))

    def _release(self) -> None:
        if self._response and not self.reply.done():
            self.reply.set_result(self._response)

    async def _log_errors(self) -> None:
        for error in self._errors:
            await log_endpoint_error(self._script.caller.outside, self._request.name, error)


def _response_of(vm: Vm, value: Any) -> EndpointResponse:
    if value is None:
        return EndpointResponse(200)
    if type(value) is bytes:
        return EndpointResponse(200, value, [TEXT])
    if vm.type_name(value) != "table":
        return INVALID
    given = convert.named(vm, value, "the response")
    body, headers = given.get("body"), _headers_of(vm, given.get("headers"))
    if vm.type_name(body) == "table" and not any(n.lower() == b"content-type" for n, _ in headers):
        headers.append(JSON)
    return EndpointResponse(_status_of(given.get("status")), _body_of(vm, body), headers)


def _status_of(value: Any) -> int:
    try:
        # HTTP has no final reply below 200.
        return max(200, min(convert.integer(value, "status"), 599))
    except LuaError:
        return 200


def _body_of(vm: Vm, value: Any) -> bytes:
    if value is None:
        return b""
    if vm.type_name(value) in ("table", "boolean"):
        return vm.to_json(value)
    return convert.binary(value, "body")


def _headers_of(vm: Vm, table: Any) -> list[tuple[bytes, bytes]]:
    entries = vm.entries(table) if vm.type_name(table) == "table" else {}
    pairs = [
        (name, convert.binary(value, "a header").strip(b" \t"))
        for name, value in entries.items()
        if type(name) is bytes and type(value) in (bytes, int, float)
    ]
    return [
        (name, value)
        for name, value in pairs
        if _HEADER_NAME.fullmatch(name)
        and name.lower() not in _FRAMING
        and not _CONTROL_CHARACTER.search(value)
    ]
