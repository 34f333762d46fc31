"""Runs Luau scripts in a sandbox, on lupa's Lua 5.2. docs/luau.md says what scripts may use.

Source goes through tokens, erasure and lowering to bytecode (compiler). A Vm runs it in a State,
whose libraries and limits are the files in lua/.
"""

from .compiler import check_syntax
from .errors import LuaError
from .vm import Vm

__all__ = ["LuaError", "Vm", "check_syntax"]
