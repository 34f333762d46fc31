"""Puts the routes together, and turns each kind of error into its reply."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from spyweb_api.backend import Backend
from spyweb_api.builder.readers import Readers
from spyweb_api.builder.routes import builder_routes
from spyweb_api.delivery_routes import delivery_routes
from spyweb_api.endpoints import endpoint_routes
from spyweb_api.feed_routes import feed_routes
from spyweb_api.job_routes import job_routes
from spyweb_api.limits import BodyLimits
from spyweb_api.openapi import openapi_routes
from spyweb_api.operating_routes import operating_routes
from spyweb_api.pages import page_routes
from spyweb_api.record_routes import record_routes
from spyweb_api.replies import error_reply
from spyweb_api.spyweb_routes import spyweb_routes
from spyweb_core import errors
from spyweb_core.protocols import Endpoints

_STATUSES: dict[type, int] = {
    errors.RefusedError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.InvalidError: 422,
    errors.ExtractionError: 422,
    errors.UnavailableError: 503,
}


def gateway_app(backend: Backend, readers: Readers) -> FastAPI:
    app = endpoints_app(backend.endpoints)
    for router in (
        job_routes(backend),
        record_routes(backend),
        delivery_routes(backend.archive),
        feed_routes(backend.archive),
        builder_routes(backend, readers),
        operating_routes(backend),
        spyweb_routes(backend.store),
        openapi_routes(app),
        page_routes(backend.files),
    ):
        app.include_router(router)
    return app


def endpoints_app(endpoints: Endpoints) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            HTTPException: _refused,
            RequestValidationError: _invalid,
            errors.SpywebError: _failed,
        },
    )
    app.router.routes += endpoint_routes(endpoints)
    app.add_middleware(BodyLimits)
    return app


async def _refused(request: Request, error: HTTPException) -> Response:
    no_such_route = error.detail in (HTTPStatus(404).phrase, HTTPStatus(405).phrase)
    return Response(None, 404) if no_such_route else error_reply(error.detail, error.status_code)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    problems = (f"{each['loc'][:2][-1]}: {each['msg']}" for each in error.errors())
    return error_reply("; ".join(problems), 422)


async def _failed(request: Request, error: errors.SpywebError) -> Response:
    return error_reply(str(error), _STATUSES.get(type(error), 500))
