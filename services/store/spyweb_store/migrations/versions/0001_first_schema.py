"""SpyWeb's three tables, adopted if they exist, and ours beside them."""

from alembic import op

revision = "0001"
down_revision = None

SPYWEB_TABLES = (
    """CREATE TABLE IF NOT EXISTS records (
        job_id TEXT NOT NULL, rev_ts INTEGER NOT NULL, json TEXT NOT NULL,
        PRIMARY KEY (job_id, rev_ts))""",
    "CREATE TABLE IF NOT EXISTS seen (hash TEXT PRIMARY KEY)",
    "CREATE TABLE IF NOT EXISTS lua_user (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)

OUR_TABLES = (
    "CREATE TABLE _spyweb_meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE _spyweb_jobs (
        job_id TEXT PRIMARY KEY,
        adopted INTEGER NOT NULL DEFAULT 0,
        rounds INTEGER NOT NULL DEFAULT 0,  -- complete ones
        digest TEXT,  -- of the version that ran last; NULL until its round is complete
        open_round TEXT,  -- the id and the digest of the round that has yet to finish
        finished_at REAL,
        summary TEXT,
        script_error TEXT)""",
    # An empty job id marks a hash that SpyWeb saw, for it did not say in which job.
    """CREATE TABLE _spyweb_seen (
        hash TEXT NOT NULL, job_id TEXT NOT NULL, PRIMARY KEY (hash, job_id)) WITHOUT ROWID""",
    # A script that deletes from `seen` expects the item to be new again.
    """CREATE TRIGGER _spyweb_forget AFTER DELETE ON seen
        BEGIN DELETE FROM _spyweb_seen WHERE hash = old.hash; END""",
    """CREATE TABLE _spyweb_layouts (
        id INTEGER PRIMARY KEY, job_id TEXT NOT NULL,
        first_rev_ts INTEGER NOT NULL, layout TEXT NOT NULL)""",
    "CREATE INDEX _spyweb_layouts_by_job ON _spyweb_layouts (job_id)",
    """CREATE TABLE _spyweb_claims (
        layout_id INTEGER NOT NULL, hash TEXT NOT NULL, round INTEGER NOT NULL,
        PRIMARY KEY (layout_id, hash)) WITHOUT ROWID""",
    """CREATE TABLE _spyweb_outbox (
        key TEXT PRIMARY KEY,
        job_id TEXT NOT NULL,
        destination TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'held', 'rejected')),
        position INTEGER NOT NULL,  -- the halves of a split alert share it, and sort by key
        splittable INTEGER NOT NULL,
        created_at REAL NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        error TEXT,
        failed_digest TEXT,  -- the version of the job whose before_webhook failed on it
        payload BLOB NOT NULL)""",
    """CREATE INDEX _spyweb_outbox_in_order
        ON _spyweb_outbox (state, job_id, destination, position, key)""",
    """CREATE TABLE _spyweb_cycles (
        id INTEGER PRIMARY KEY, job_id TEXT NOT NULL,
        failed INTEGER NOT NULL, report TEXT NOT NULL)""",
    "CREATE INDEX _spyweb_cycles_by_job ON _spyweb_cycles (job_id, failed)",
    # Whether a job or global_store_* first wrote a key of lua_user that either could have.
    """CREATE TABLE _spyweb_key_owners (
        key TEXT PRIMARY KEY, owner TEXT NOT NULL) WITHOUT ROWID""",
    "CREATE TABLE _spyweb_members (id TEXT PRIMARY KEY, role TEXT NOT NULL, host TEXT NOT NULL)",
    "CREATE TABLE _spyweb_leases (name TEXT PRIMARY KEY, holder TEXT NOT NULL)",
    """CREATE TABLE _spyweb_operations (
        op TEXT PRIMARY KEY, done_at REAL NOT NULL, reply TEXT NOT NULL) WITHOUT ROWID""",
)

ADOPTION = (
    "INSERT INTO _spyweb_seen SELECT hash, '' FROM seen WHERE hash IS NOT NULL",
    "INSERT INTO _spyweb_jobs (job_id, adopted) SELECT DISTINCT job_id, 1 FROM records",
    # The store adopts the jobs that have no records too, once it has read the config.
    "INSERT INTO _spyweb_meta SELECT 'adopting', '' WHERE EXISTS (SELECT 1 FROM seen)",
)


def upgrade() -> None:
    for statement in (*SPYWEB_TABLES, *OUR_TABLES, *ADOPTION):
        op.get_bind().exec_driver_sql(statement)
