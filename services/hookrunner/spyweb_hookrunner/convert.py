"""Checks and converts single Lua values on their way to Python."""

from typing import Any

from spyweb_hookrunner.luau import LuaError, Vm


def binary(value: Any, what: str) -> bytes:
    """As Lua's own functions do, this takes a number where it wants a string."""
    if type(value) in (int, float):
        return repr(value).encode()
    if type(value) is not bytes:
        raise mismatch(value, "a string", what)
    return value


def text(value: Any, what: str) -> str:
    try:
        return binary(value, what).decode()
    except UnicodeDecodeError:
        raise LuaError(f"{what} is not valid UTF-8") from None


def number(value: Any, what: str) -> float:
    try:
        if type(value) in (int, float, bytes) and abs(result := float(value)) < 2**63:
            return result
    except ValueError:
        pass
    raise mismatch(value, "a finite number", what)


def integer(value: Any, what: str) -> int:
    return value if type(value) is int else int(number(value, what))


def table(value: Any, what: str) -> Any:
    if Vm.type_name(value) != "table":
        raise mismatch(value, "a table", what)
    return value


def named(vm: Vm, value: Any, what: str) -> dict[str, Any]:
    """The entries of a table that have names, less any that hold JSON's null."""
    return {
        key.decode(errors="replace"): each
        for key, each in vm.entries(table(value, what)).items()
        if type(key) is bytes and (type(each) is bytes or not vm.is_null(each))
    }


def headers(vm: Vm, value: Any, what: str) -> dict[str, str]:
    entries = {} if value is None else named(vm, value, what)
    return {name: text(each, f"{what}['{name}']") for name, each in entries.items()}


def mismatch(value: Any, expected: str, what: str) -> LuaError:
    return LuaError(f"{what} must be {expected}, got {Vm.type_name(value)}")
