"""Browser profiles."""

from alembic import op

revision = "0004"
down_revision = "0003"

STATEMENTS = (
    """CREATE TABLE _spyweb_profiles (
        job_id TEXT PRIMARY KEY, holder TEXT NOT NULL, held_until REAL NOT NULL)""",
    # Apart, so that renewing a lease rewrites no megabytes.
    """CREATE TABLE _spyweb_profile_parts (
        job_id TEXT NOT NULL, part TEXT NOT NULL, content BLOB NOT NULL,
        PRIMARY KEY (job_id, part))""",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
