"""When a page is read, on a clock of the test's own."""

import pytest

from spyweb_fetcher.browser.settling import Look, Settling


def read_at(page):
    settling = Settling(0.0, timeout=30)
    for tenth in range(300):
        look = Look(**{"loaded": True, "found": True, "count": 1, **page(tenth / 10)})
        if settling.is_over(look, tenth / 10):
            return tenth / 10
    return None


@pytest.mark.parametrize(
    ("page", "seconds"),
    [
        pytest.param(lambda now: {}, 0.1, id="done"),
        pytest.param(lambda now: {"busy": True}, 3.2, id="clock"),
        pytest.param(lambda now: {"digest": int(now * 100)}, 6, id="ticker"),
        pytest.param(lambda now: {"open_requests": 1}, 20, id="long poll"),
        pytest.param(lambda now: {"open_requests": now < 15, "busy": now < 17}, 17.1, id="slow"),
        pytest.param(lambda now: {"found": False}, 0.5, id="empty"),
        pytest.param(lambda now: {"found": now >= 25, "alive": True}, 25.1, id="late"),
        pytest.param(lambda now: {"count": int(now), "busy": True}, None, id="growing"),
        pytest.param(lambda now: {"loaded": False}, None, id="never loads"),
    ],
)
def test_a_page_is_read_once_nothing_more_can_come(page, seconds):
    assert read_at(page) == pytest.approx(seconds, abs=0.15)
