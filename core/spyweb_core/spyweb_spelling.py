"""How SpyWeb 1.6 spelt links and text, so that the items in its databases stay known."""

import html
import posixpath
import re
from urllib.parse import unquote

_UNRESOLVED = ("#", "javascript:", "mailto:", "tel:", "data:", "http://", "https://")
_ORIGIN = re.compile(r"([^:]*:)//[^/]*")
_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.DOTALL)


def spyweb_link(base: str, href: str) -> str:
    """SpyWeb joined links to the job's configured URL as plain text."""
    origin = _ORIGIN.match(base)
    if not href or href.startswith(_UNRESOLVED) or origin is None:
        return href
    if href.startswith("//"):
        return origin[1] + href
    if href.startswith("/"):
        return origin[0] + href
    folder = base[origin.end() :].rpartition("/")[0]
    return origin[0] + posixpath.normpath("/" + f"{folder}/{href}".lstrip("/"))


def loosened(value: str) -> str:
    """A value less what the two programs spell differently: entities, escapes and spaces."""
    if value.startswith(("http://", "https://")):
        value = unquote(value).rstrip("/")
    # SpyWeb's scanner left comments in, decoded some entities twice and others not at all.
    return "".join(html.unescape(html.unescape(_COMMENT.sub("", value))).split())
