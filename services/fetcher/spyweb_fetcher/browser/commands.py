"""The raw commands that a script may send: none that reads a file or goes around the gate."""

from spyweb_core.errors import RefusedError
from spyweb_core.urls import parse_absolute
from spyweb_fetcher.browser.protocol import Json

# A domain that a newer Chromium adds is refused until it is listed.
_DOMAINS = frozenset(
    """Accessibility Animation Audits Autofill Browser CSS CacheStorage Console DOM DOMDebugger
    DOMSnapshot DOMStorage Debugger DeviceOrientation Emulation EventBreakpoints Fetch HeapProfiler
    IO IndexedDB Input Inspector LP LayerTree Log Media Memory Network Overlay Page Performance
    PerformanceTimeline Profiler Runtime Schema Security ServiceWorker Storage SystemInfo Target
    WebAudio WebAuthn""".split()  # noqa: SIM905
)
_REFUSED = frozenset(
    """Browser.executeBrowserCommand DOM.getFileInfo DOM.setFileInputFiles Page.handleFileChooser
    Target.exposeDevToolsProtocol Target.openDevTools Target.sendMessageToTarget
    Target.setRemoteLocations""".split()  # noqa: SIM905
)
NAVIGATIONS = ("Page.navigate", "Target.createTarget")
_TAKE_A_URL = (
    *NAVIGATIONS,
    *("Fetch.continueRequest", "Network.continueInterceptedRequest", "Network.loadNetworkResource"),
)


def check(method: str, params: Json) -> None:
    if (
        method.partition(".")[0] not in _DOMAINS
        or method in _REFUSED
        or _names_a_file(method, params)
    ):
        raise RefusedError(f"{method} is not a command that scripts may send")
    if method == "Target.createBrowserContext" and set(params) - {"disposeOnDetach"}:
        raise RefusedError(f"{method} takes only disposeOnDetach; give a proxy to cdp.launch")
    if method in _TAKE_A_URL and not is_blank(url := str(params.get("url", ""))):
        try:
            parse_absolute(url)
        except ValueError as error:
            raise RefusedError(f"the URL {error}") from None


def is_blank(url: str) -> bool:
    """Whether the address holds its own content."""
    return url in ("", "about:blank") or url.startswith("data:")


def _names_a_file(method: str, params: Json) -> bool:
    if method.endswith(".setDownloadBehavior"):
        return params.get("behavior") != "deny"
    dragged = params.get("data") if method == "Input.dispatchDragEvent" else None
    if not isinstance(dragged, dict):
        return False
    return bool(dragged.get("files")) or "file:" in str(dragged.get("items")).lower()
