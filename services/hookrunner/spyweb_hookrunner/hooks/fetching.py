"""Requests, responses and fetch results, as hooks see and return them."""

import re
from typing import Any

from msgspec.structs import replace

from spyweb_core.cycle import FetchResult
from spyweb_core.job import Job
from spyweb_core.messages import MIB, FetchError, Request, Response
from spyweb_core.requests import MADE_BY_A_SCRIPT, overlay, split_headers
from spyweb_core.urls import origins_of
from spyweb_hookrunner import convert
from spyweb_hookrunner.bindings.network import apply_options, response_table
from spyweb_hookrunner.bindings.table import Caller

_TEXT_TYPE = re.compile(r"text/|[/+](html|xml|json|javascript)\b", re.IGNORECASE)
_DEFAULTS = Request("")


def request_table(request: Request) -> dict[str, Any]:
    """The options that are at their defaults are left out."""
    timeout, limit = request.timeout, request.max_body_bytes
    return {
        "url": request.url,
        "method": request.method,
        "headers": overlay(request.headers, request.own_headers),
        "body": request.body,
        "proxy": request.proxy,
        "timeout": None if timeout == _DEFAULTS.timeout else timeout,
        "max_body_size": None if limit == _DEFAULTS.max_body_bytes else limit / MIB,
    }


def edited_request(caller: Caller, table: Any, original: Request, job: Job) -> Request:
    given = convert.named(caller.vm, table, "the request")
    request = replace(original)
    apply_options(request, given)
    if "url" in given and (url := convert.text(given["url"], "request.url")) != original.url:
        request.url = url
        # A link with another path or query is still a page's choice of host.
        if original.reach is None or origins_of(url) != origins_of(original.url):
            request.chosen_by = "config" if job.names_origin_of(url) else "script"
            request.reach = None
    before = overlay(original.headers, original.own_headers)
    if "headers" in given:
        headers = convert.headers(caller.vm, given["headers"], "request.headers")
        if headers != before:
            _set_headers(request, headers, before, job)
    return request


def _set_headers(
    request: Request, headers: dict[str, str], before: dict[str, str], job: Job
) -> None:
    added = {name: value for name, value in headers.items() if before.get(name) != value}
    request.headers, own = split_headers(overlay(headers, added))
    if request.chosen_by == "config":
        request.own_headers, request.own_origins = own, job.origins
    else:
        # The config's secrets stay with the sites that it names; the script's go where it says.
        request.own_headers = {name: value for name, value in own.items() if name in added}
        request.own_origins = origins_of(request.url)


def body_as_text(response: Response) -> bytes:
    """Scripts' strings are UTF-8, whatever the page was sent in."""
    is_text = _TEXT_TYPE.search(response.headers.get("content-type", ""))
    return response.decoded()[1].encode() if is_text else response.body


def page_table(caller: Caller, response: Response) -> dict[str, Any]:
    return response_table(caller, response, body_as_text(response))


def result_table(caller: Caller, result: FetchResult) -> dict[str, Any]:
    outcome, request = result.outcome, request_table(result.request)
    if isinstance(outcome, FetchError):
        error = {"message": outcome.message, "kind": outcome.kind}
        return {"ok": False, "request": request, "error": error}
    table = {"ok": True, "request": request, "response": page_table(caller, outcome)}
    if not 200 <= outcome.status < 300:
        table |= {
            "ok": False,
            "error": {"message": f"http status: {outcome.status}", "kind": "http"},
        }
    return table


def edited_result(caller: Caller, table: Any, original: FetchResult) -> FetchResult:
    given = convert.named(caller.vm, table, "the result")
    if "response" in given:
        given = convert.named(caller.vm, given["response"], "result.response")
    outcome = original.outcome
    if isinstance(outcome, FetchError):
        return FetchResult(original.request, _made_response(caller, given, original.request))
    status = convert.integer(given.get("status", outcome.status), "response.status")
    shown = body_as_text(outcome)
    body = convert.binary(given.get("body", shown), "response.body")
    if body != shown:
        outcome = _labelled(replace(outcome, status=status, body=body))
    elif status != outcome.status:
        outcome = replace(outcome, status=status)
    return FetchResult(original.request, outcome)


def made_outcome(caller: Caller, table: Any, request: Request) -> Response | FetchError:
    given = convert.named(caller.vm, table, "the response")
    if not (error := given.get("error")):
        return _made_response(caller, given, request)
    if caller.vm.type_name(error) == "table":
        details = convert.named(caller.vm, error, "error")
        error = details.get("error", details.get("message"))
    return FetchError(convert.binary(error, "error").decode(errors="replace"))


def _made_response(caller: Caller, given: dict[str, Any], request: Request) -> Response:
    headers = convert.headers(caller.vm, given.get("headers"), "response.headers")
    response = Response(
        convert.integer(given.get("status", 200), "response.status"),
        convert.text(given.get("url", b""), "response.url") or request.url,
        convert.binary(given.get("body", b""), "response.body"),
        {name.lower(): value for name, value in headers.items()},
        convert.number(given.get("time_ms", 0), "response.time_ms"),
        reach=MADE_BY_A_SCRIPT,
    )
    return _labelled(response)


def _labelled(response: Response) -> Response:
    """Text from a script is UTF-8, though it may still carry the page's own charset tag."""
    try:
        response.body.decode()
    except UnicodeDecodeError:
        return response
    return replace(response, charset="utf-8")
