"""Cookies that jobs keep, and the pauses that sites have asked for."""

from alembic import op

revision = "0003"
down_revision = "0002"

STATEMENTS = (
    """CREATE TABLE _spyweb_cookies (
           job_id TEXT NOT NULL, key TEXT NOT NULL, attributes TEXT NOT NULL,
           PRIMARY KEY (job_id, key))""",
    "CREATE TABLE _spyweb_pauses (host TEXT PRIMARY KEY, until REAL NOT NULL)",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
