"""What a script's SQL may do. SQLite asks about each action while it prepares a statement."""

import re
import sqlite3
from collections.abc import Iterator

_OURS = "_spyweb_"
_SPYWEB_TABLES = ("records", "seen", "lua_user")
_READS = (
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_TRIGGERS = (sqlite3.SQLITE_CREATE_TRIGGER, sqlite3.SQLITE_CREATE_TEMP_TRIGGER)
_ROW_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_QUESTIONS = re.compile(r"(table|index|foreign_key)_(x?info|list|check)|(integrity|quick)_check")
_ACTING_PRAGMAS = ("incremental_vacuum", "optimize", "shrink_memory", "wal_checkpoint")
_BEGIN = re.compile(r"\s*BEGIN(\s+\w+){0,2}\s*;", re.IGNORECASE)
_COMMIT = re.compile(r"\s*(COMMIT|END)(\s+TRANSACTION)?\s*;?\s*", re.IGNORECASE)
_NO_TRANSACTIONS = (
    "transactions cannot span calls; put the statements in one call, which is one transaction"
)


class Rules:
    """The authorizer for one statement."""

    def __init__(self, statement: str, *, may_write: bool) -> None:
        self.refusal: str | None = None
        self.needs_to_write = False
        self._names_ours = _OURS in statement.lower()
        self._may_write = may_write

    def __call__(
        self, action: int, first: str | None, second: str | None, _: str | None, trigger: str | None
    ) -> int:
        first, second = (first or "").lower(), (second or "").lower()
        if action == sqlite3.SQLITE_PRAGMA and not (first == "user_version" and second):
            # Tuning is the engine's business, and is ignored so that such scripts still run.
            asks = _QUESTIONS.fullmatch(first) or not (second or first in _ACTING_PRAGMAS)
            return sqlite3.SQLITE_OK if asks else sqlite3.SQLITE_IGNORE
        if action in (sqlite3.SQLITE_ANALYZE, sqlite3.SQLITE_REINDEX) and first.startswith(_OURS):
            return sqlite3.SQLITE_IGNORE
        if not (trigger or "").startswith(_OURS) or self._names_ours:
            self.refusal = self.refusal or self._refusal(action, first, second)
        self.needs_to_write |= action not in _READS and not self._may_write
        return sqlite3.SQLITE_DENY if self.refusal or self.needs_to_write else sqlite3.SQLITE_OK

    def _refusal(self, action: int, first: str, second: str) -> str | None:
        if action in (sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT):
            return _NO_TRANSACTIONS
        if action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH):
            return "ATTACH and VACUUM are not allowed"
        # A trigger, view or new name can lead to our tables with no action on them as yet.
        defines = action not in _READS + _ROW_WRITES
        if first.startswith(_OURS) or (defines and self._names_ours):
            return f"names that start with {_OURS} belong to the engine"
        reshaped = first if action == sqlite3.SQLITE_DROP_TABLE else second
        reshapes = action in (sqlite3.SQLITE_DROP_TABLE, sqlite3.SQLITE_ALTER_TABLE, *_TRIGGERS)
        if reshapes and reshaped in _SPYWEB_TABLES:
            return f"the engine needs '{reshaped}' as it is; only its rows may be changed"
        return None


def statements_of(text: str) -> list[str]:
    """A BEGIN and COMMIT around the whole are dropped, since the whole is a transaction anyway."""
    statements = list(_split(text))
    if (
        len(statements) > 2
        and _BEGIN.fullmatch(statements[0])
        and _COMMIT.fullmatch(statements[-1])
    ):
        return statements[1:-1]
    return statements


def _split(text: str) -> Iterator[str]:
    start = 0
    for token in re.finditer(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|;""", text, re.DOTALL):
        if token[0] == ";" and sqlite3.complete_statement(text[start : token.end()]):
            yield text[start : token.end()]
            start = token.end()
    if re.sub(r"--[^\n]*|/\*.*?\*/", "", text[start:], flags=re.DOTALL).strip():
        yield text[start:]
