"""What goes wrong in a script."""


class LuaError(Exception):
    """A syntax, runtime or limit error, such as "jobs/x/hooks.lua:12: message"."""


class SourceError(Exception):
    """A mistake found while lowering. The compiler adds the file's name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


def unsupported(line: int, what: str) -> SourceError:
    return SourceError(line, f"{what} is not supported")
