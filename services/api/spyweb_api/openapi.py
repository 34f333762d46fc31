"""`/api/openapi.json`: FastAPI knows the parameters, and `documented` the bodies and replies."""

from functools import cache
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.utils import get_openapi

from spyweb_api.guard import KEY_HEADER, PROBES
from spyweb_api.replies import COMPONENTS, Failure, documented, json_reply
from spyweb_core.version import VERSION

_FAILURES = {
    401: "The key is missing or wrong",
    403: "Refused",
    404: "There is no such job or alert",
    409: "It cannot be done in the present state",
    413: "The body is too large",
    422: "A parameter or the body is invalid",
    503: "A service does not answer",
}
_SECURITY = {
    "key": {"type": "apiKey", "in": "header", "name": KEY_HEADER},
    "bearer": {"type": "http", "scheme": "bearer"},
}


def openapi_routes(app: FastAPI) -> APIRouter:
    router = APIRouter(tags=["operating"])
    made_once = cache(lambda: _document(app))

    @router.get("/api/openapi.json", **documented(dict[str, Any]))
    async def get_openapi_document() -> Response:
        """This document."""
        return json_reply(made_once())

    return router


def _document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title="SpyWeb", version=VERSION, routes=app.routes, servers=[{"url": "/"}]
    )
    failure = documented(Failure)
    schemas = (
        document.get("components", {}).get("schemas", {}) | failure["openapi_extra"][COMPONENTS]
    )
    for path, operations in document["paths"].items():
        for operation in operations.values():
            schemas |= operation.pop(COMPONENTS, {})
            if path in PROBES:
                operation["security"] = []
            else:
                operation["responses"] |= {
                    str(status): {"description": meaning, **failure["responses"][200]}
                    for status, meaning in _FAILURES.items()
                }
    # FastAPI's own errors, which are answered as a Failure too.
    schemas = {name: each for name, each in schemas.items() if not name.endswith("ValidationError")}
    document["components"] = {"schemas": schemas, "securitySchemes": _SECURITY}
    return document | {"security": [{name: []} for name in _SECURITY]}
