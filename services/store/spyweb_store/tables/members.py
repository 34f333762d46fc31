"""Who is in the cluster and what each holds, kept so that a restarted store upsets neither."""

from spyweb_core.messages import Member
from spyweb_store.sql import Sql


def everyone(sql: Sql) -> tuple[list[Member], dict[str, str]]:
    """The members, and the holder of each lease."""
    members = [Member(*row) for row in sql.rows("SELECT role, id, host FROM _spyweb_members")]
    return members, {row[0]: row[1] for row in sql.rows("SELECT name, holder FROM _spyweb_leases")}


def add(sql: Sql, member: Member) -> None:
    sql.run(
        "INSERT OR REPLACE INTO _spyweb_members (id, role, host) VALUES (?, ?, ?)",
        *(member.id, member.role, member.host),
    )


def remove(sql: Sql, member_id: str) -> None:
    sql.run("DELETE FROM _spyweb_members WHERE id = ?", member_id)
    sql.run("DELETE FROM _spyweb_leases WHERE holder = ?", member_id)


def grant(sql: Sql, name: str, holder: str) -> None:
    sql.run("INSERT OR REPLACE INTO _spyweb_leases (name, holder) VALUES (?, ?)", name, holder)
