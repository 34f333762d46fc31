"""`spyweb check`: reads the project as `start` would, and runs nothing."""

import re
from pathlib import Path

from spyweb_core.channels import unheard_warning
from spyweb_core.errors import StorageError
from spyweb_core.logs import complain, printable
from spyweb_core.messages import JobEntry
from spyweb_core.modules import (
    HOOK_FILES,
    SERVER_FILE,
    SERVER_HOME,
    STARTUP_FILE,
    TESTS_FILE,
    in_folder,
)
from spyweb_hookrunner.luau import LuaError, check_syntax
from spyweb_store.project.catalog import Catalog
from spyweb_store.project.lua_files import LuaFiles

_TEST = re.compile(rb"^\s*(?:function\s+(test_\w*)\s*[(<]|(test_\w*)\s*=\s*function)", re.MULTILINE)


def check_config(root: Path) -> bool:
    catalog, lua = Catalog(root), _LuaCheck(root)
    catalog.load()
    entries = sorted(
        catalog.entries.values(), key=lambda each: (_state(each) != "enabled", each.name)
    )
    print(f"Found {len(entries)} job(s):")
    for entry in entries:
        print(printable(f"  [{_state(entry)}] {entry.name} ({lua.describe_job(entry)})"))
    for home, name in ((SERVER_HOME, SERVER_FILE), (SERVER_HOME, TESTS_FILE), ("", STARTUP_FILE)):
        errors_before = len(lua.errors)
        if lua.compile(home, name) is not None and len(lua.errors) == errors_before:
            print(f"  ✓ {in_folder(home, name)}")
    for warning in (*catalog.warnings, *(line for entry in entries for line in entry.warnings)):
        complain(f"Warning: {warning}")
    if unheard := unheard_warning(entries):
        print(printable(f"Note: {unheard}"))
    errors = dict.fromkeys([*(entry.error for entry in entries if entry.error), *lua.errors])
    for error in errors:
        complain(f"Error: {error}")
    if not errors:
        print("Config OK")
    return not errors


def _state(entry: JobEntry) -> str:
    if entry.job is None:
        return "broken"
    return "enabled" if entry.job.enabled else "disabled"


class _LuaCheck:
    def __init__(self, root: Path) -> None:
        self.errors: list[str] = []
        self._files = LuaFiles(root)

    def describe_job(self, entry: JobEntry) -> str:
        names = []
        for name in (*HOOK_FILES, TESTS_FILE) if entry.folder else ():
            if (source := self.compile(entry.folder, name)) is not None:
                tests = len(set(map(b"".join, _TEST.findall(source))))
                names.append(f"{name} ({tests} tests)" if name == TESTS_FILE else name)
        return ", ".join(names) or "no hook"

    def compile(self, home: str, name: str) -> bytes | None:
        """The file and the modules that it names. Returns its source, if it exists."""
        try:
            sources = self._files.collect(home, [name], computed_names=False)
        except StorageError as error:
            self.errors.append(str(error))
            return None
        for path, source in sources.items():
            try:
                check_syntax(source, path)
            except LuaError as error:
                self.errors.append(str(error))
        return sources.get(in_folder(home, name))
