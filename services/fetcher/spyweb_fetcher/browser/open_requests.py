"""Counts a page's requests, from its Network events."""

from spyweb_fetcher.browser.protocol import Json


class OpenRequests:
    def __init__(self) -> None:
        self.open: set[str] = set()
        self.made = 0

    def note(self, name: str, event: Json) -> None:
        match name:
            case "Network.requestWillBeSent" if _reports_its_end(event):
                self.open.add(event["requestId"])
                self.made += 1
            case "Network.loadingFinished" | "Network.loadingFailed":
                self.open.discard(event["requestId"])
            case "Page.frameNavigated" if "parentId" not in event["frame"]:
                self.open.clear()


def _reports_its_end(request: Json) -> bool:
    """Frames and workers end in other sessions, and streams not at all."""
    return bool(request.get("loaderId")) and request.get("type") not in (
        *("Document", "EventSource", "Media", "Ping"),
    )
