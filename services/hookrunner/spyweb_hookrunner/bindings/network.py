"""HTTP and TLS. Each returns `result, nil` or `nil, error`."""

import secrets
from typing import Any

from msgspec.structs import asdict

from spyweb_core.errors import UnavailableError
from spyweb_core.messages import MIB, FetchError, Request, Response
from spyweb_core.requests import overlay, split_headers
from spyweb_core.urls import origins_of, redact
from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.table import Caller, lua_global
from spyweb_hookrunner.luau import LuaError

MAX_BODY_MIB = 1024
_RETURNS = "Response?, HttpError?"
_DEFAULT_HEADERS = {"User-Agent": "SpyWeb"}
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@lua_global(f"http_get(url: string, headers?: table): {_RETURNS}", yields=True)
async def http_get(caller: Caller, url: str, headers: Any) -> tuple[Any, Any]:
    """Any HTTP status is a response."""
    return await _send(caller, Request(url), convert.headers(caller.vm, headers, "headers"))


@lua_global(f"http_post(url: string, body: binary, headers?: table): {_RETURNS}", yields=True)
async def http_post(caller: Caller, url: str, body: bytes, headers: Any) -> tuple[Any, Any]:
    """The body is sent as a form unless the headers say otherwise."""
    request = Request(url, "POST", body=body)
    return await _send(caller, request, convert.headers(caller.vm, headers, "headers"))


@lua_global(f"http_request(options: table): {_RETURNS}", yields=True)
async def http_request(caller: Caller, options: Any) -> tuple[Any, Any]:
    """Takes url, method, body, headers, proxy, timeout (s) and max_body_size (MiB)."""
    given = convert.named(caller.vm, options, "options")
    request = Request(convert.text(given.get("url"), "url"))
    apply_options(request, given)
    return await _send(caller, request, convert.headers(caller.vm, given.get("headers"), "headers"))


@lua_global(f"http_multipart(url: string, fields: table, headers?: table): {_RETURNS}", yields=True)
async def http_multipart(caller: Caller, url: str, fields: Any, headers: Any) -> tuple[Any, Any]:
    """Each field is a string, or a file: { content, filename, type }."""
    boundary = secrets.token_hex(16)
    named = convert.named(caller.vm, fields, "fields")
    parts = [_part(caller, boundary, name, named[name]) for name in sorted(named)]
    request = Request(url, "POST", body=b"".join([*parts, f"--{boundary}--\r\n".encode()]))
    content_type = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    given = convert.headers(caller.vm, headers, "headers")
    return await _send(caller, request, overlay(given, content_type))


@lua_global("tls_probe(host: string, port?: integer): Certificate?, HttpError?", yields=True)
async def tls_probe(caller: Caller, host: str, port: int | None) -> tuple[Any, Any]:
    """The server's certificate, which is not verified."""
    if port is not None and not 0 < port < 65536:
        raise LuaError("port must be from 1 to 65535")
    outcome = await caller.outside.fetcher.probe_tls(host, port or 443)
    if isinstance(outcome, FetchError):
        return None, _failure(caller, outcome, None)
    return asdict(outcome), None


def apply_options(request: Request, given: dict[str, Any]) -> None:
    """The keys that `http_request` and `before_fetch` share."""
    if "method" in given:
        request.method = convert.text(given["method"], "method").upper()
    if "body" in given:
        request.body = convert.binary(given["body"], "body")
    if given.get("proxy"):
        request.proxy = convert.text(given["proxy"], "proxy")
    if "timeout" in given:
        request.timeout = min(convert.number(given["timeout"], "timeout"), 86_400)
    if "max_body_size" in given:
        mebibytes = convert.number(given["max_body_size"], "max_body_size")
        request.max_body_bytes = int(max(0, min(mebibytes, MAX_BODY_MIB)) * MIB)


def response_table(caller: Caller, response: Response, body: bytes) -> dict[str, Any]:
    return {
        "status": response.status,
        "url": response.url,
        "body": body,
        "headers": caller.glue["any_case"](caller.vm.to_lua(response.headers)),
        "time_ms": round(response.time_ms),
        "size": len(response.body),
        "proxy": response.proxy,
    }


async def _send(caller: Caller, request: Request, headers: dict[str, str]) -> tuple[Any, Any]:
    request.chosen_by, request.own_origins = "script", origins_of(request.url)
    public, request.own_headers = split_headers(headers)
    defaults = _DEFAULT_HEADERS if request.body is None else _DEFAULT_HEADERS | _FORM
    request.headers = overlay(defaults, public)
    try:
        outcome = await caller.outside.fetcher.fetch(request)
    except UnavailableError as error:
        outcome = FetchError(str(error))
    if isinstance(outcome, FetchError):
        return None, _failure(caller, outcome, request.proxy)
    return response_table(caller, outcome, outcome.body), None


def _failure(caller: Caller, error: FetchError, proxy: str | None) -> Any:
    fields = {"error": error.message, "kind": error.kind, "proxy": proxy and redact(proxy)}
    return caller.glue["as_error"](caller.vm.to_lua(fields))


def _part(caller: Caller, boundary: str, name: str, value: Any) -> bytes:
    what = f"fields['{name}']"
    is_file = caller.vm.type_name(value) == "table"
    file = convert.named(caller.vm, value, what) if is_file else {"content": value}
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="{_quoted(name)}"'
    if "filename" in file:
        filename = convert.text(file["filename"], f"{what}.filename")
        head += f'; filename="{_quoted(filename)}"'
    if is_file:
        kind = convert.text(file.get("type", b"application/octet-stream"), f"{what}.type")
        head += f"\r\nContent-Type: {' '.join(kind.split())}"
    content = convert.binary(file.get("content"), f"{what}.content" if is_file else what)
    return b"".join([head.encode(), b"\r\n\r\n", content, b"\r\n"])


def _quoted(name: str) -> str:
    """As browsers escape a name in a form."""
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
