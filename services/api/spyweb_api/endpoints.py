"""Passes requests under /api/v/ and /api/public/ to the project's Lua endpoints."""

from fastapi import Request, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from spyweb_core.messages import EndpointRequest, EndpointResponse
from spyweb_core.protocols import Endpoints
from spyweb_core.requests import joined_headers

KEYED = "/api/v/"
PUBLIC = "/api/public/"


def endpoint_routes(endpoints: Endpoints) -> list[Route]:
    return [
        Route(f"{KEYED}{{rest:path}}", _Relay(endpoints, public=False)),
        Route(f"{PUBLIC}{{rest:path}}", _Relay(endpoints, public=True)),
    ]


class _Relay:
    """An ASGI application, which unlike a function is routed every method."""

    def __init__(self, endpoints: Endpoints, *, public: bool) -> None:
        self._endpoints = endpoints
        self._public = public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = await self._reply_to(Request(scope, receive))
        await reply(scope, receive, send)

    async def _reply_to(self, request: Request) -> Response:
        name, *rest = request.path_params["rest"].split("/")
        if not name:
            return Response(status_code=404)
        relayed = EndpointRequest(
            public=self._public,
            name=name,
            method=request.method,
            path=request.scope["path"],
            path_args=[segment for segment in rest if segment],
            query=dict(request.query_params),
            headers=joined_headers(request.headers.raw),
            body=await request.body(),
            client_ip=_peer_of(request),
        )
        return _as_reply(await self._endpoints.handle(relayed))


def _peer_of(request: Request) -> str:
    host, port = request.client or ("", 0)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _as_reply(response: EndpointResponse) -> Response:
    reply = Response(b"" if response.status in (204, 304) else response.body, response.status)
    reply.raw_headers += response.headers
    return reply
