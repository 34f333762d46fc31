"""`lua_user`: the values of store_* and global_store_*.

SpyWeb keeps a job's key as `<job id>:<key>` and a global one as it is, so the two can collide.
Whichever is written first gets that row, and the other a row with a prefix.
"""

import re

from spyweb_store.sql import Sql

_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


def get(sql: Sql, scope: str, key: str) -> str | None:
    row_key = _row_key(sql, scope, key)
    value = sql.value("SELECT CAST(value AS BLOB) FROM lua_user WHERE key = ?", row_key)
    return None if value is None else str(value, errors="replace")


def put(sql: Sql, scope: str, key: str, value: str | None) -> None:
    plain, row_key = _plain(scope, key), _row_key(sql, scope, key)
    if value is None:
        sql.run("DELETE FROM lua_user WHERE key = ?", row_key)
        sql.run(
            """DELETE FROM _spyweb_key_owners WHERE key = ?
               AND NOT EXISTS (SELECT 1 FROM lua_user WHERE key IN (?, ?, ?))""",
            *(plain, plain, f"__job:{plain}", f"__global:{plain}"),
        )
        return
    if ":" in plain:
        sql.run("INSERT OR IGNORE INTO _spyweb_key_owners VALUES (?, ?)", plain, _kind(scope))
    sql.run("INSERT OR REPLACE INTO lua_user (key, value) VALUES (?, ?)", row_key, value)


def increment(sql: Sql, key: str, default: int, delta: int) -> int:
    text = get(sql, "", key)
    current = default if text is None else int(text) if _INTEGER.fullmatch(text) else 0
    total = max(-(2**63), min(current + delta, 2**63 - 1))
    put(sql, "", key, str(total))
    return total


def forget_scope(sql: Sql, scope: str) -> None:
    for prefix in (f"{scope}:", f"__job:{scope}:"):
        for (row_key,) in sql.rows("SELECT key FROM lua_user WHERE instr(key, ?) = 1", prefix):
            put(sql, scope, row_key.removeprefix(prefix), None)


def _kind(scope: str) -> str:
    return "job" if scope else "global"


def _plain(scope: str, key: str) -> str:
    return f"{scope}:{key}" if scope else key


def _row_key(sql: Sql, scope: str, key: str) -> str:
    plain = _plain(scope, key)
    owner = ":" in plain and sql.value("SELECT owner FROM _spyweb_key_owners WHERE key = ?", plain)
    return f"__{_kind(scope)}:{plain}" if owner and owner != _kind(scope) else plain
