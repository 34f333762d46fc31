"""`${SPYWEB_X}` in a config: a secret that is kept in the environment."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

import orjson
from ada_url import join_url

# A second `$` in front makes it plain text.
REFERENCE = re.compile(r"\$(\$?)\{(SPYWEB_\w*)\}", re.ASCII)
_NEAR_MISS = re.compile(
    r"\$\{(?!SPYWEB_\w*\})(?i:\s*spyweb\w*\s*|(?-i:[A-Z][A-Z\d_]+))\}|\$SPYWEB_\w+"
)
_BEFORE_LOGIN = re.compile(r"\s*[\w+.-]+://[^/?#@]*")
_AFTER_LOGIN = re.compile(r"[^/?#@]*@")


class Expansion:
    """Fills in the references of one job, and remembers what it took and what it could not."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self._environ = environ
        self._taken: set[str] = set()

    @property
    def secrets(self) -> list[str]:
        """Longest first, since one may be part of another."""
        spellings = {spelling for value in self._taken for spelling in _spellings(value)}
        return sorted(spellings - {""}, key=lambda each: (-len(each), each))

    def of(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.of(each, f"{key}.{name}") for name, each in value.items()}
        if isinstance(value, list):
            return [self.of(each, f"{key}[{number}]") for number, each in enumerate(value, 1)]
        if not isinstance(value, str) or "$" not in value:
            return value
        key = key.lstrip(".")
        if miss := _NEAR_MISS.search(value):
            self.warnings.append(f"{key}: {miss[0]} is plain text; a secret reads ${{SPYWEB_NAME}}")
        return REFERENCE.sub(lambda reference: self._value(reference, key), value)

    def _value(self, reference: re.Match[str], key: str) -> str:
        escaped, name = reference.groups()
        if escaped:
            return reference[0][1:]
        # A secret that came from a file often ends in a line break.
        value = self._environ.get(name, "").rstrip("\r\n").encode(errors="replace").decode()
        if problem := _problem(name, value, key):
            self.problems.append(f"{key}: {problem}")
            return reference[0]
        self._taken.add(value)
        return quote(value, safe="%:") if _stands_in_a_login(reference) else value


def hidden(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "***")
    return text


def _problem(name: str, value: str, key: str) -> str | None:
    if name.startswith("SPYWEB_NATS_") or name == "SPYWEB_API_KEY":
        return f"{name} is SpyWeb's own, and no job may read it"
    if key in ("name", "id"):
        return "is shown everywhere, so it cannot hold a secret"
    return None if value else f"the environment variable {name} is not set"


def _stands_in_a_login(reference: re.Match[str]) -> bool:
    """There, a password's `/` or `#` would end the URL's host."""
    text, (start, end) = reference.string, reference.span()
    return bool(_BEFORE_LOGIN.fullmatch(text, 0, start) and _AFTER_LOGIN.match(text, end))


def _spellings(value: str) -> set[str]:
    """As it may come back in a URL, a host's name, JSON or a message."""
    root = "http://host/"
    return {
        value,
        value.strip(),
        value.lower(),
        repr(value)[1:-1],
        orjson.dumps(value).decode()[1:-1],
        quote_plus(value),
        *(quote(value, safe=safe) for safe in ("", "/", "%:")),
        *(join_url(root, lead + value).removeprefix(root + lead) for lead in ("_/_", "?")),
    } - {root}
