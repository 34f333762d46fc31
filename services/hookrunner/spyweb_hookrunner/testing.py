"""Finds and runs a project's Lua tests."""

from contextlib import aclosing

from spyweb_hookrunner.luau import LuaError
from spyweb_hookrunner.script import Script


async def find_tests(script: Script, files: list[str]) -> list[str]:
    """In byte order. Raises LuaError if the files do not load."""
    async with aclosing(script):
        await script.run_files(files)
    names = script.vm.global_names()
    return [name for name in names if name.startswith("test_") and script.function(name)]


async def run_test(script: Script, files: list[str], name: str) -> str | None:
    """Why the test failed, if it did."""
    errors: list[str] = []
    async with aclosing(script):
        try:
            await script.run_files(files)
            await script.vm.call(script.function(name), on_defer_error=errors.append)
        except LuaError as error:
            errors.insert(0, str(error))
    return "\n".join(errors) or None
