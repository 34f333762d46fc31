import random

import pytest


@pytest.fixture
def diff(folder, page):
    page.goto(folder.start().url)
    script = "async texts => (await import('/_/diff.js')).diffRows(...texts)"
    return lambda old, fresh: page.evaluate(script, [old, fresh])


def changes(rows):
    parts = (part for row in rows for part in row.get("parts", []))
    return [(part["old"], part["fresh"]) for part in parts if not part["same"]]


def test_a_diff_shows_what_changed_and_loses_nothing(diff):
    lines = [f"line {number}" for number in range(20_000)]
    edited = [*lines[:500], "line five hundred", *lines[501:], "the end"]
    rows = diff("\n".join(lines), "\n".join(edited))
    assert changes(rows) == [("500", "five hundred"), ("", "the end")]
    assert [row["skipped"] for row in rows if "skipped" in row] == [498, 19_495]
    rewritten = "\n".join(lines[:2000]), "\n".join(["other"] * 2000)
    assert changes(diff(*rewritten)) == [rewritten]
    assert changes(diff("价格 今天 上涨", "价格 今天 下跌")) == [("上涨", "下跌")]

    dice = random.Random(7)
    for _ in range(40):
        old, fresh = (" ".join(dice.choices("abc😀", k=dice.randrange(12))) for _ in range(2))
        parts = [part for row in diff(old, fresh) for part in row["parts"]]
        assert "".join(part["old"] for part in parts) == old
        assert "".join(part["fresh"] for part in parts) == fresh
        assert all(part["old"] == part["fresh"] for part in parts if part["same"])
