"""Finds table headers and comments in valid TOML, far faster than tomlkit can parse it."""

import re
from collections.abc import Callable, Iterator

_STRING = "|".join(
    (r'"""(?:[^\\]|\\.)*?"{3,5}', r"'''.*?'{3,5}", r'"(?:[^"\\\r\n]|\\.)*+"', r"'[^'\r\n]*+'")
)
_TOKEN = re.compile(rf"{_STRING}|#[^\r\n]*|[\[\]=\r\n]", re.DOTALL)
_HEADER = re.compile(rf"(\[\[?[ \t]*)((?:{_STRING}|[^\]])*?)([ \t]*\]\]?)")


def headers(text: str) -> Iterator[re.Match[str]]:
    """Each has three groups: what opens it, its dotted name, and what closes it."""
    depth, in_value = 0, False
    for token in _TOKEN.finditer(text):
        sign = token[0]
        if (
            sign == "["
            and not (depth or in_value)
            and (header := _HEADER.match(text, token.start()))
        ):
            yield header
        depth += (sign == "[") - (sign == "]")
        if not depth and sign in "=\r\n":
            in_value = sign == "="


def with_headers(text: str, rename: Callable[[str], str]) -> str:
    for header in reversed(list(headers(text))):
        text = text[: header.start(2)] + rename(header[2]) + text[header.end(2) :]
    return text


def with_comments(text: str, rewrite: Callable[[str], str]) -> str:
    return _TOKEN.sub(lambda token: rewrite(token[0]) if token[0][0] == "#" else token[0], text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
