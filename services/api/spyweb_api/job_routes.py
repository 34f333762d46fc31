"""Seeing, running and editing jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from spyweb_api.backend import Backend
from spyweb_api.parameters import Limit, Words
from spyweb_api.replies import Done, body_of, documented, json_reply
from spyweb_core.archive import JobOrder, Overview
from spyweb_core.editing import Config, Draft, Editor, JobFile, Verdict
from spyweb_core.errors import ConflictError
from spyweb_core.messages import Health, JobStatus, Status
from spyweb_core.operations import new_op


class DraftToCheck(Draft):
    job_id: str | None = None


class Replacement(Draft, kw_only=True):
    version: str


class Changes(Struct, forbid_unknown_fields=True):
    config: Config
    version: str | None = None


def job_routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["jobs"])
    _add_state_routes(router, backend)
    _add_file_routes(router, backend.editor)
    return router


def _add_state_routes(router: APIRouter, backend: Backend) -> None:
    @router.get("/overview", **documented(Overview))
    async def get_overview(
        health: Annotated[list[Health], Query(default_factory=list)],
        q: Words = "",
        sort: JobOrder = "order",
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
        limit: Limit = 50,
    ) -> Response:
        """A page of jobs, and how many there are in each state of health."""
        return json_reply(await backend.archive.overview(q, health, sort, offset, limit))

    @router.get("/status", **documented(Status))
    async def get_status() -> Response:
        """Every job."""
        return json_reply(await backend.store.status())

    @router.get("/jobs/{job_id}", **documented(JobStatus))
    async def get_job(job_id: str) -> Response:
        return json_reply(await backend.archive.job(job_id))

    @router.post("/jobs/{job_id}/run", **documented(Done, status=202))
    async def run_job(job_id: str) -> Response:
        """Start a round now, or as soon as the running one ends."""
        job = await backend.archive.job(job_id)
        if not job.enabled:
            state = job.health if job.health in ("broken", "removed") else "paused"
            raise ConflictError(f"The job is {state}, and so cannot run")
        await backend.store.request_round(new_op(), job_id)
        return json_reply(Done(), 202)

    @router.post("/jobs/{job_id}/pause", **documented(JobFile))
    async def pause_job(job_id: str) -> Response:
        return json_reply(await backend.editor.patch(new_op(), job_id, None, {"enabled": False}))

    @router.post("/jobs/{job_id}/resume", **documented(JobFile))
    async def resume_job(job_id: str) -> Response:
        return json_reply(await backend.editor.patch(new_op(), job_id, None, {"enabled": True}))


def _add_file_routes(router: APIRouter, editor: Editor) -> None:
    # Not at /api/jobs, where SpyWeb answers a POST with the list.
    @router.post("/jobs/new", **documented(JobFile, body=Draft, status=201))
    async def create_job(request: Request) -> Response:
        return json_reply(await editor.create(new_op(), await body_of(request, Draft)), 201)

    @router.post("/jobs/check", **documented(Verdict, body=DraftToCheck))
    async def check_job(request: Request) -> Response:
        """Whether a draft could be saved: as a new job, or in place of `job_id`."""
        body = await body_of(request, DraftToCheck)
        return json_reply(await editor.check(Draft(body.config, body.toml), body.job_id))

    @router.get("/jobs/{job_id}/config", **documented(JobFile))
    async def get_config(job_id: str) -> Response:
        return json_reply(await editor.read(job_id))

    @router.put("/jobs/{job_id}/config", **documented(JobFile, body=Replacement))
    async def replace_config(job_id: str, request: Request) -> Response:
        body = await body_of(request, Replacement)
        draft = Draft(body.config, body.toml)
        return json_reply(await editor.replace(new_op(), job_id, body.version, draft))

    @router.patch("/jobs/{job_id}/config", **documented(JobFile, body=Changes))
    async def change_config(job_id: str, request: Request) -> Response:
        """Tables are merged, and null removes a key."""
        body = await body_of(request, Changes)
        return json_reply(await editor.patch(new_op(), job_id, body.version, body.config))

    @router.delete("/jobs/{job_id}", **documented(Done))
    async def delete_job(job_id: str, records: bool = False, version: str = "") -> Response:
        """Its records stay unless `records` is true. Its Lua always does."""
        await editor.delete(new_op(), job_id, version or None, records)
        return json_reply(Done())
