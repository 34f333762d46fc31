import pytest

from spyweb_hookrunner.luau import LuaError, Vm


class Sandbox:
    """A VM, with what it printed and the modules it can find."""

    def __init__(self, seconds=30, memory_bytes=64 * 2**20):
        self.modules, self.printed, self.runs = {}, [], []
        self.vm = Vm(
            seconds=seconds,
            memory_bytes=memory_bytes,
            find_module=self._find_module,
            write_line=self.printed.append,
            on_run=self.runs.append,
        )

    def _find_module(self, name):
        return (f"{name}.lua", self.modules[name].encode()) if name in self.modules else None

    async def function(self, body):
        await self.vm.run_file(f"function main(...) {body}\nend".encode(), "hooks.lua")
        return self.vm.get_global("main")

    async def run(self, body, *args, **options):
        return await self.vm.call(await self.function(body), *args, **options)

    async def shown(self, body):
        """What the code returns, as `print` shows it but with spaces between the values."""
        await self.run(f"print((function(...) {body}\nend)())")
        return self.printed.pop().replace("\t", " ")

    async def error(self, body, *args, **options):
        with pytest.raises(LuaError) as caught:
            await self.run(body, *args, **options)
        return str(caught.value)


@pytest.fixture(scope="session")
def new_sandbox():
    return Sandbox


@pytest.fixture
def lua():
    return Sandbox()
