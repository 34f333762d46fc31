"""Where an image is loaded from, also on pages that load images only when they come into view."""

from collections.abc import Callable

_ADDRESSES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src")
_LISTS = ("data-srcset", "srcset")


def image_address(attribute: Callable[[str], str | None]) -> str:
    """As written in the element's attributes. A `data:` URL is only a placeholder."""
    for name in (*_ADDRESSES, *_LISTS):
        address = (attribute(name) or "").strip()
        if address and not address.lower().startswith("data:"):
            return address.split()[0].rstrip(",") if name in _LISTS else address
    return ""
