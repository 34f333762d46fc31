"""Our side of watch.js, which runs in each rendered page."""

import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import orjson
from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

SCRIPT = (files(__package__) / "watch.js").read_text()
_MOVED_ON = re.compile("navigated|execution context|cannot find context|not attached", re.I)


@dataclass
class Watch:
    page: Page
    session: CDPSession

    async def ask(self, name: str, *arguments: object) -> Any:
        given = orjson.dumps(arguments).decode()
        return await self.evaluate(f'window[Symbol.for("spyweb")].{name}(...{given})')

    async def evaluate(self, expression: str) -> Any:
        """None if the page was on its way elsewhere."""
        options = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        try:
            reply = await self.session.send("Runtime.evaluate", options)
        except PlaywrightError as error:
            if _MOVED_ON.search(error.message) and not self.page.is_closed():
                return None
            raise
        return None if "exceptionDetails" in reply else reply["result"].get("value")
