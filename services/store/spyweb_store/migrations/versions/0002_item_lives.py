"""What is remembered of pages, of items that have a key, and of notices."""

from alembic import op

revision = "0002"
down_revision = "0001"

STATEMENTS = (
    "ALTER TABLE _spyweb_jobs ADD COLUMN watch TEXT",
    # Beside the hash, so that an item which has not changed costs one look-up, as without a key.
    "ALTER TABLE _spyweb_seen ADD COLUMN digest TEXT",
    "ALTER TABLE _spyweb_seen ADD COLUMN life_id INTEGER",
    "CREATE TABLE _spyweb_lives (id INTEGER PRIMARY KEY, life TEXT NOT NULL)",
    """CREATE TABLE _spyweb_pages (
        job_id TEXT NOT NULL, listing TEXT NOT NULL, number INTEGER NOT NULL,
        round_id TEXT NOT NULL, written_at REAL NOT NULL,
        memory TEXT, members TEXT, extraction BLOB,
        PRIMARY KEY (job_id, listing, number))""",
    """CREATE TABLE _spyweb_missing (
        job_id TEXT NOT NULL, hash TEXT NOT NULL, listing TEXT NOT NULL, misses INTEGER NOT NULL,
        PRIMARY KEY (job_id, hash)) WITHOUT ROWID""",
    """CREATE TABLE _spyweb_doubts (
        job_id TEXT NOT NULL, hash TEXT NOT NULL, page TEXT NOT NULL, candidate TEXT NOT NULL,
        PRIMARY KEY (job_id, hash, page))""",
    """CREATE TABLE _spyweb_masked (
        job_id TEXT NOT NULL, hash TEXT NOT NULL, stored_masked INTEGER NOT NULL,
        PRIMARY KEY (job_id, hash)) WITHOUT ROWID""",
    """CREATE TABLE _spyweb_details (
        job_id TEXT NOT NULL, key TEXT NOT NULL, details TEXT NOT NULL,
        PRIMARY KEY (job_id, key))""",
    """CREATE TABLE _spyweb_notices (
        subject TEXT NOT NULL, kind TEXT NOT NULL, job_id TEXT NOT NULL,
        PRIMARY KEY (subject, kind)) WITHOUT ROWID""",
    "CREATE TABLE _spyweb_fresh (job_id TEXT NOT NULL, marks TEXT NOT NULL)",
    "DROP TRIGGER _spyweb_forget",
    # The mark makes the next round read every page again, changed or not.
    """CREATE TRIGGER _spyweb_forget AFTER DELETE ON seen BEGIN
        DELETE FROM _spyweb_lives
            WHERE id IN (SELECT life_id FROM _spyweb_seen WHERE hash = old.hash);
        DELETE FROM _spyweb_seen WHERE hash = old.hash;
        INSERT OR IGNORE INTO _spyweb_meta VALUES ('forgot', '');
    END""",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
