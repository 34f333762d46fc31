"""Failures that are explained to the user in one line, with no traceback."""


class SpywebError(Exception):
    """The message names the cause and, where there is one, the place."""


class StorageError(SpywebError):
    """The database or a project file could not be read or written."""


class ExtractionError(SpywebError):
    """A page could not be turned into items."""


class HookError(SpywebError):
    """The user's script failed, or returned a value that its stage cannot use."""


class RefusedError(SpywebError):
    """A script asked for something that is invalid, or that scripts may not do."""


class NotFoundError(SpywebError):
    """There is no such job or alert."""


class ConflictError(SpywebError):
    """It cannot be done in the present state, as when a job has changed since it was read."""


class InvalidError(SpywebError):
    """What was asked for is not well formed."""


class UnavailableError(SpywebError):
    """The service that was called is gone; whether it did the work is unknown."""
