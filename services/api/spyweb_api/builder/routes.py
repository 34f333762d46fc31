"""The job builder's routes. None stores anything; a draft is saved as any new job is."""

from fastapi import APIRouter, Request, Response

from spyweb_api.backend import Backend
from spyweb_api.builder.bodies import (
    AlertTest,
    BuilderDraft,
    FieldClick,
    ItemClicks,
    PageAddress,
    PageCopy,
    SuggestFor,
)
from spyweb_api.builder.readers import Readers
from spyweb_api.builder.steps import Builder
from spyweb_api.replies import body_of, documented, json_reply
from spyweb_core.suggest.drafts import DraftField, Suggestion
from spyweb_core.suggest.preview import Preview
from spyweb_core.suggest.survey import Survey


def builder_routes(backend: Backend, readers: Readers) -> APIRouter:
    router = APIRouter(prefix="/api/builder", tags=["builder"])
    builder = Builder(backend, readers)

    @router.post("/suggest", **documented(Survey, body=SuggestFor))
    async def suggest_jobs(request: Request) -> Response:
        """Read a page, and propose what to watch on it, the likeliest first."""
        return json_reply(await builder.suggest(await body_of(request, SuggestFor)))

    @router.post("/copy", **documented(PageCopy, body=PageAddress))
    async def copy_page(request: Request) -> Response:
        """An inert copy of a page, with its styles and images."""
        return json_reply(await builder.copy(await body_of(request, PageAddress)))

    @router.post("/pick-items", **documented(Suggestion, body=ItemClicks))
    async def pick_items(request: Request) -> Response:
        """The list that clicked elements belong to."""
        return json_reply(await builder.pick_items(await body_of(request, ItemClicks)))

    @router.post("/pick-field", **documented(DraftField, body=FieldClick))
    async def pick_field(request: Request) -> Response:
        """A field that reads a clicked element in each item."""
        return json_reply(await builder.pick_field(await body_of(request, FieldClick)))

    @router.post("/preview", **documented(Preview, body=BuilderDraft))
    async def preview_draft(request: Request) -> Response:
        """What a job with these keys would read from its first page."""
        return json_reply(await builder.preview(await body_of(request, BuilderDraft)))

    @router.post("/test-alert", **documented(AlertTest, body=BuilderDraft))
    async def test_draft_alert(request: Request) -> Response:
        """Send the page's first item to the draft's channels and webhook."""
        return json_reply(await builder.test_alert(await body_of(request, BuilderDraft)))

    return router
