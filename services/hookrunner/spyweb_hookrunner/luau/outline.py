"""Plain Lua with the same shape as some Luau, so that Lua's parser can explain a syntax error.

tree-sitter recovers from errors, and often blames a line far from the mistake.
"""

from collections.abc import Iterator
from dataclasses import replace

from .erasure import BEFORE_EXPRESSION, COMPOUND_OPERATORS
from .tokens import Token, join

_PLAIN = {"continue": "do end", "//": "/"} | dict.fromkeys(COMPOUND_OPERATORS, "=")


def outline(tokens: list[Token]) -> str:
    return join(_plain_tokens(tokens))


def _plain_tokens(tokens: list[Token]) -> Iterator[Token]:
    open_if_expressions = 0
    expects_expression = False
    for token in tokens:
        text = _PLAIN.get(token.kind, token.text)
        if token.kind == "if" and expects_expression:
            open_if_expressions += 1
            text = "not"
        elif open_if_expressions and token.kind in ("then", "elseif", "else"):
            open_if_expressions -= token.kind == "else"
            text = "or"
        expects_expression = text in BEFORE_EXPRESSION
        yield replace(token, text=text)
