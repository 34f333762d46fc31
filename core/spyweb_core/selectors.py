"""The little that we need to know about CSS and JSONPath syntax; the parsers do the rest."""

import re
from collections.abc import Iterator
from functools import lru_cache

_TOKEN = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)
_MAY_BE_ROW = re.compile(r"\s*(?:tr(?![\w-])|[.#])", re.IGNORECASE)


def top_level_positions(selector: str, character: str) -> Iterator[int]:
    """Where `character` stands outside brackets, quotes and escapes."""
    depth = 0
    for token in _TOKEN.finditer(selector):
        if token[0] in ("[", "("):
            depth += 1
        elif token[0] in ("]", ")"):
            depth -= 1
        elif token[0] == character and depth == 0:
            yield token.start()


def is_json_path(selector: str | None) -> bool:
    return (selector or "").lstrip().startswith("$")


def split_attribute(text: str) -> tuple[str, str]:
    """`a@href` gives `a` and `href`. The `@` of `$.@id` or `@.name` is a path's own."""
    for at in top_level_positions(text, "@"):
        in_path = text.endswith(".", 0, at) and not text.endswith("\\.", 0, at)
        if not in_path and not text.startswith((".", "["), at + 1):
            return text[:at].strip(), text[at + 1 :].strip()
    return text.strip(), ""


@lru_cache(maxsize=4096)
def through_implied_tbody(selector: str) -> str:
    """Let `table > tr` find its rows, though an HTML5 parser puts a tbody between them."""
    commas = list(top_level_positions(selector, ","))
    variants = [selector]
    for start, end in zip([-1, *commas], [*commas, len(selector)], strict=True):
        part = selector[start + 1 : end]
        variants += [
            f"{part[:position]}> tbody {part[position:]}"
            for position in top_level_positions(part, ">")
            if _MAY_BE_ROW.match(part, position + 1)
        ]
    return ", ".join(variants)
