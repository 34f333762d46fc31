"""Static files: the project's own `ui/`, and the built-in dashboard. Neither carries data."""

from importlib.resources import files
from pathlib import PurePosixPath

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from spyweb_core.protocols import Files

_CONTENT_TYPES = {
    "": "application/octet-stream",
    ".html": "text/html; charset=utf-8",
    ".js": "application/javascript; charset=utf-8",
    ".mjs": "application/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".svg": "image/svg+xml",
    ".ico": "image/x-icon",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
    ".json": "application/json",
    ".map": "application/json",
    ".webmanifest": "application/manifest+json",
}
_DASHBOARD_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_INDEX = "index.html"


def page_routes(project: Files) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    dashboard = {
        file.name: file.read_bytes() for file in (files(__package__) / "dashboard").iterdir()
    }

    @router.get("/_")
    async def dashboard_folder() -> Response:
        return RedirectResponse("/_/")

    @router.api_route("/_/{name:path}", methods=["GET", "HEAD"])
    async def dashboard_file(name: str) -> Response:
        name = name or _INDEX
        return _file_reply(name, dashboard.get(name), _DASHBOARD_HEADERS)

    @router.api_route("/{path:path}", methods=["GET", "HEAD"])
    async def ui_file(path: str) -> Response:
        if not _may_be_served(path):
            return Response(status_code=404)
        content = await project.read_ui(path.lstrip("/"))
        if content is not None or "." in path:
            return _file_reply(path, content)
        index = await project.read_ui(_INDEX)
        if index is None and path in ("", "records"):
            return await dashboard_file(_INDEX)
        return _file_reply(_INDEX, index)

    return router


def _may_be_served(path: str) -> bool:
    hidden = (part.startswith(".") and part != ".well-known" for part in path.split("/"))
    return not path.startswith("api") and not any(hidden) and _suffix(path) in _CONTENT_TYPES


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _file_reply(
    path: str, content: bytes | None, headers: dict[str, str] | None = None
) -> Response:
    if content is None:
        return Response(status_code=404)
    headers = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(content, headers=headers, media_type=_CONTENT_TYPES[_suffix(path)])
