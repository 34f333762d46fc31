"""Each Lua block in docs/luau.md runs, and prints what its `-->` comments say."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "luau.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", re.findall(r"```lua\n(.*?)```", PAGE, re.DOTALL))
async def test_example(lua, example):
    await lua.run(example)
    assert lua.printed == re.findall(r"--> (.*)", example)
