"""The styles and images of a page copy. They pass the fetcher's gate as the page's own links."""

import asyncio
import base64
import contextlib

from msgspec.structs import replace

from spyweb_api.builder.bodies import PageCopy, PageParts
from spyweb_api.builder.readers import PageReader
from spyweb_api.images import image_type
from spyweb_core.messages import MIB, Request, Response
from spyweb_core.protocols import Fetcher
from spyweb_core.requests import BROWSER_HEADERS
from spyweb_core.urls import resolve

MAX_SHEETS, MAX_IMAGES, MAX_BYTES = 24, 80, 12 * MIB
# The copy goes without whatever is later than this.
SECONDS = 6.0
_AT_ONCE = 6


class Assets:
    def __init__(self, fetcher: Fetcher, reader: PageReader, page: Response) -> None:
        self._reader = reader
        self._fetcher = fetcher
        self._reach = page.reach
        self._deadline = asyncio.get_running_loop().time() + SECONDS
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._sheets_left, self._bytes_left = MAX_SHEETS, MAX_BYTES

    async def put_into(self, parts: PageParts) -> PageCopy:
        """Each style with what it imports, and each image as a data: URL."""
        copy, base = parts.copy, parts.base
        sheets = await asyncio.gather(*(self._with_imports(base, css) for css in copy.styles[:500]))
        inlined = await asyncio.gather(*map(self._inlined, copy.images[:MAX_IMAGES]))
        styles = [css for each in sheets for css in each]
        return replace(copy, styles=styles, images=inlined + [""] * len(copy.images[MAX_IMAGES:]))

    async def _with_imports(self, base: str, css: str) -> list[str]:
        own = await self._reader.sheet(css)
        links = (resolve(base, link) for link in own.imports[:MAX_SHEETS])
        imported = await asyncio.gather(*map(self._sheet, links))
        return [each for sheets in [*imported, [own.css]] for each in sheets if each.strip()]

    async def _sheet(self, url: str) -> list[str]:
        self._sheets_left -= 1
        sheet = await self._fetch(url, "text/css") if self._sheets_left >= 0 else None
        if sheet is None or "html" in sheet.headers.get("content-type", ""):
            return []
        return await self._with_imports(sheet.url, sheet.body.decode("utf-8-sig", "replace"))

    async def _inlined(self, url: str) -> str:
        if url.startswith("data:image/"):
            return url
        image = await self._fetch(url, "image/*")
        if image is None or not (kind := image_type(image)):
            return ""
        return f"data:{kind};base64,{base64.b64encode(image.body).decode()}"

    async def _fetch(self, url: str, accept: str) -> Response | None:
        if not url.startswith(("http://", "https://")):
            return None
        headers = {"User-Agent": BROWSER_HEADERS["User-Agent"], "Accept": f"{accept},*/*;q=0.1"}
        request = Request(
            url, headers=headers, timeout=SECONDS, max_body_bytes=2 * MIB, reach=self._reach
        )
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline), self._turns:
                outcome = await self._fetcher.fetch(request) if self._bytes_left > 0 else None
                if isinstance(outcome, Response) and outcome.status == 200:
                    self._bytes_left -= len(outcome.body)
                    return outcome
        return None
