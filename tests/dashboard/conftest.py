from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.dashboard.shop import Shop

expect.set_options(timeout=20_000)


@pytest.fixture
def shop(folder, web):
    return Shop(folder, web)


@pytest.fixture
def page(browser, folder):
    """Fails its test on a script error, a breach of the CSP, or a call to anyone but a gateway."""
    page = browser.new_page(locale="en-US", timezone_id="UTC")
    faults, ports = [], set()

    def note_message(message):
        # Chromium logs each refusal by the API, which some tests are about.
        expected = message.text.startswith("Failed to load") and "/api/" in message.location["url"]
        if message.type in ("error", "warning") and not expected:
            faults.append(message.text)

    def note_request(request):
        if request.url.startswith("http"):
            ports.add(urlsplit(request.url).port)

    page.on("console", note_message)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", note_request)
    yield page
    assert faults == []
    assert ports <= {monitor.port for monitor in folder.monitors}
