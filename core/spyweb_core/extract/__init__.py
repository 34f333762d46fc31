"""From a response to items. Each parser is imported when a page first needs it."""

from spyweb_core.extract.items import explain, extract

__all__ = ["explain", "extract"]
