"""Rewrites the statements and expressions that Lua 5.2 lacks, or runs differently.

tree-sitter finds where each construct starts and ends; the rewrite is text put around or in place
of its tokens. The helpers named here are defined in lua/chunks.lua.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate

import tree_sitter_luau
from tree_sitter import Language, Node, Parser

from .errors import SourceError
from .tokens import TOSTRING, Token, join

_TEXT = "__luau_text"
_ITERATE = "__luau_iterate"
_DIVIDE = "__luau_divide"
_PASS = "__luau_pass"
# The script is an inner function, so the helpers use none of its 200 locals.
_PROLOGUE = f"local {TOSTRING}, {_TEXT}, {_ITERATE}, {_DIVIDE}, {_PASS} = ... return function(...)"

_LANGUAGE = Language(tree_sitter_luau.language())
# The grammar sees only the shape of the code, so no name or literal can confuse it.
_STAND_INS = {"name": "n", "number": "0", "string": '""', "<eof>": ""}
_LOOPS = ("for_statement", "while_statement", "repeat_statement")
_FUNCTIONS = ("function_declaration", "function_definition")


class UnparsedError(SourceError):
    """The grammar refused the code, which says little about why."""


def lower(tokens: list[Token]) -> str:
    """Lua 5.2 for a chunk that takes the helpers and returns the script as a function."""
    _Lowering(tokens).run()
    return f"{_PROLOGUE} {join(tokens)} end"


class _Lowering:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        words = [_STAND_INS.get(token.kind, token.kind) for token in tokens]
        starts = list(accumulate((len(word) + 1 for word in words), initial=0))
        self._index_at = {
            offset: index
            for index in range(len(words))
            for offset in range(starts[index], starts[index + 1])
        }
        self._root = Parser(_LANGUAGE).parse(" ".join(words).encode()).root_node
        self._labelled_loops: set[int] = set()

    def run(self) -> None:
        if self._root.has_error:
            raise self._complaint()
        rules: dict[str, Callable[[Node], object]] = {
            "block": self._separate_statements,
            "chunk": self._separate_statements,
            "binary_expression": self._binary,
            "if_expression": self._if_expression,
            "update_statement": self._compound_assignment,
            "for_generic_clause": self._generic_for,
            "continue_statement": self._continue,
            "break_statement": self._enclosing_loop,
            "return_statement": self._return,
            "function_call": self._cast,
            "vararg_expression": self._cast,
        }
        for node in _outermost_first(self._root):
            if rule := rules.get(node.type):
                rule(node)

    def _complaint(self) -> UnparsedError:
        node = self._root
        while faulty := [child for child in node.children if child.has_error]:
            node = faulty[0]
        token = self._first(node)
        return UnparsedError(token.line, f"the syntax near '{token.text}' is not supported")

    def _separate_statements(self, block: Node) -> None:
        # A rewritten statement may end in a bracket, which a following `(` would call.
        for statement in block.named_children:
            if self._first(statement).kind == "(":
                self._first(statement).before += ";"

    def _binary(self, node: Node) -> None:
        left, operator, right = node.children
        if operator.type == "..":
            self._as_text(left)
            self._as_text(right)
        elif operator.type == "//":
            self._wrap(node, f"({_DIVIDE}(", "))")
            self._first(operator).text = ","

    def _as_text(self, operand: Node) -> None:
        is_chain = operand.type == "binary_expression" and operand.children[1].type == ".."
        if not (is_chain or operand.type == "string" or self._first(operand).text == TOSTRING):
            self._wrap(operand, f"{_TEXT}(", ")")

    def _if_expression(self, node: Node) -> None:
        """`if a then b else c` becomes `(a and {b} or {c})[1]`, which is right for false too."""
        words = {"if": "((", "then": ") and {(", "elseif": ")} or (", "else": ")} or {("}
        clauses = [child for child in node.children if child.type.endswith("_clause")]
        if not clauses or clauses[-1].type != "else_clause":
            raise SourceError(self._last(node).line, "an if-expression needs an 'else'")
        for part in (child for parent in (node, *clauses) for child in parent.children):
            if part.type in words:
                self._first(part).text = words[part.type]
        self._wrap(node, "", ")})[1]")

    def _compound_assignment(self, node: Node) -> None:
        targets, operator, values = node.children
        sign = self._first(operator)
        if targets.child_count > 1 or values.child_count > 1:
            raise SourceError(sign.line, f"'{sign.text}' takes one variable and one value")
        self._wrap(node, "do", ") end")
        place, separator = self._evaluate_once(targets.children[0])
        special = {"..=": f"{_TEXT}({place}) .. {_TEXT}(", "//=": f"{_DIVIDE}({place},"}
        sign.text = f"{separator} = " + special.get(sign.kind, f"{place} {sign.kind[0]} (")

    def _evaluate_once(self, target: Node) -> tuple[str, str]:
        """Moves a target's table and key into locals.

        Returns how to spell the target now, and what must follow its tokens before the `=`.
        """
        if target.type == "identifier":
            return self._first(target).text, ""
        opener, last = self._first(target.children[1]), self._last(target)
        if opener.kind == ".":
            place = f"__luau_table.{last.text}"
            self._first(target).before += " local __luau_table ="
            opener.text = ";"
        else:
            place = "__luau_table[__luau_key]"
            self._first(target).before += " local __luau_table, __luau_key ="
            opener.text = ","
        last.text = ""
        return place, f"; {place}"

    def _generic_for(self, clause: Node) -> None:
        self._wrap(clause.children[-1], f"{_ITERATE}(", ")")

    def _continue(self, node: Node) -> None:
        loop, statement = self._enclosing_loop(node)
        label = f"continue_{loop.start_byte}"
        self._first(node).text = f"goto {label}"
        if loop.id in self._labelled_loops:
            return
        self._labelled_loops.add(loop.id)
        # A goto may not jump past a local, so the rest of the body gets a block of its own.
        # Earlier locals stay outside it, where `until` can see them.
        is_repeat = loop.type == "repeat_statement"
        opener, closer = self._first(statement), self._first(loop.children[-2 if is_repeat else -1])
        opener.before = f"do {opener.before}"
        closer.text = f"end ::{label}:: {closer.text}"
        if is_repeat:
            self._refuse_skipped_locals(statement, loop.children[-1])

    def _refuse_skipped_locals(self, statement: Node, condition: Node) -> None:
        skipped: set[str] = set()
        while (following := statement.next_named_sibling) is not None:
            statement = following
            if self._first(statement).kind == "local":
                skipped.update(self._declared_names(statement))
        for index in self._indexes(condition):
            token = self._tokens[index]
            if token.text in skipped and self._tokens[index - 1].kind not in (".", ":"):
                message = f"'until' uses the local '{token.text}', which 'continue' jumps over"
                raise SourceError(token.line, message)

    def _declared_names(self, declaration: Node) -> Iterator[str]:
        for index in self._indexes(declaration):
            token = self._tokens[index]
            if token.kind in ("=", "("):
                return
            if token.kind == "name":
                yield token.text

    def _enclosing_loop(self, node: Node) -> tuple[Node, Node]:
        """The nearest loop, and the statement of its body that holds the node."""
        path = [node]
        while (parent := path[-1].parent) is not None and parent.type not in _FUNCTIONS:
            if parent.type in _LOOPS:
                return parent, path[-2]
            path.append(parent)
        word = self._first(node)
        raise SourceError(word.line, f"'{word.text}' is not inside a loop")

    def _return(self, node: Node) -> None:
        # Luau has no tail calls: errors keep their caller's line, and endless recursion overflows.
        for values in node.named_children:
            if [value.type for value in values.children] == ["function_call"]:
                self._wrap(values, f"{_PASS}(", ")")

    def _cast(self, node: Node) -> None:
        if self._last(node).is_cast:
            self._wrap(node, "(", ")")

    def _wrap(self, node: Node, opening: str, closing: str) -> None:
        """Outer nodes are rewritten first, so each new wrapping goes inside the earlier ones."""
        self._first(node).before += f" {opening}"
        self._last(node).after = f"{closing} {self._last(node).after}"

    def _indexes(self, node: Node) -> range:
        return range(self._index_at[node.start_byte], self._index_at[node.end_byte - 1] + 1)

    def _first(self, node: Node) -> Token:
        return self._tokens[self._index_at[node.start_byte]]

    def _last(self, node: Node) -> Token:
        return self._tokens[self._index_at[node.end_byte - 1]]


def _outermost_first(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.named_children))
