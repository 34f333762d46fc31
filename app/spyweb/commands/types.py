"""`spyweb types`: files for the Lua language server."""

import json
from pathlib import Path

from spyweb.commands.init import write_file
from spyweb_hookrunner.annotations import annotations

_ANNOTATIONS_FILE = "spyweb-types.lua"
_SETTINGS_FILE = ".luarc.json"
_SETTINGS = {
    "runtime.version": "Lua 5.2",
    "runtime.nonstandardSymbol": ["+=", "-=", "*=", "/=", "%=", "^=", "continue"],
    "workspace.library": [_ANNOTATIONS_FILE],
    "diagnostics.disable": ["lowercase-global"],
}


def write_types(root: Path) -> None:
    write_file(root, _ANNOTATIONS_FILE, annotations())
    settings = json.dumps(_SETTINGS, indent=2) + "\n"
    if not (root / _SETTINGS_FILE).is_file():
        write_file(root, _SETTINGS_FILE, settings)
    elif _ANNOTATIONS_FILE.encode() not in (root / _SETTINGS_FILE).read_bytes():
        print(f"Kept {_SETTINGS_FILE}. Add these settings to it:\n{settings}", end="")
