"""Search, the delivery log and feed tokens."""

from alembic import op

revision = "0005"
down_revision = "0004"

_MOVE_MARK_BEFORE_OLD = """
    UPDATE _spyweb_search_mark SET (position, job_id, rev_ts) = (
        SELECT rowid, job_id, rev_ts FROM records WHERE rowid < old.rowid
        ORDER BY rowid DESC LIMIT 1)"""

SEARCH = (
    # A row's id is its record's rev_ts; each job has words of its own, so jobs may share an id.
    """CREATE VIRTUAL TABLE _spyweb_search
        USING fts5(words, content = '', columnsize = 0, detail = none, tokenize = ascii)""",
    "CREATE VIRTUAL TABLE _spyweb_search_tokens USING fts5vocab(_spyweb_search, instance)",
    # The records up to the rowid `position` are indexed. The key is that of the record there.
    """CREATE TABLE _spyweb_search_mark (
        position INTEGER, job_id TEXT, rev_ts INTEGER, indexed INTEGER NOT NULL)""",
    "INSERT INTO _spyweb_search_mark (indexed) VALUES (0)",
    f"""CREATE TRIGGER _spyweb_search_updated AFTER UPDATE ON records
        WHEN old.rowid <= (SELECT position FROM _spyweb_search_mark)
        BEGIN {_MOVE_MARK_BEFORE_OLD}; END""",
    # SQLite gives out the highest rowids again once they are free.
    f"""CREATE TRIGGER _spyweb_search_deleted AFTER DELETE ON records
        WHEN old.rowid = (SELECT position FROM _spyweb_search_mark)
        BEGIN {_MOVE_MARK_BEFORE_OLD}; END""",
)

_COUNT_NEW = """
    INSERT INTO _spyweb_lanes
    VALUES (new.job_id, new.state, new.destination, 1, length(new.payload))
    ON CONFLICT DO UPDATE SET alerts = alerts + 1, bytes = bytes + excluded.bytes"""
_UNCOUNT_OLD = """
    UPDATE _spyweb_lanes SET alerts = alerts - 1, bytes = bytes - length(old.payload)
    WHERE (job_id, state, destination) = (old.job_id, old.state, old.destination);
    DELETE FROM _spyweb_lanes WHERE job_id = old.job_id AND alerts = 0"""

DELIVERIES = (
    "ALTER TABLE _spyweb_outbox ADD COLUMN items INTEGER",
    "ALTER TABLE _spyweb_outbox ADD COLUMN log TEXT NOT NULL DEFAULT '[]'",
    """UPDATE _spyweb_outbox SET items = CASE WHEN splittable
        THEN json_extract(CAST(payload AS TEXT), '$.item_count') ELSE 0 END""",
    "CREATE INDEX _spyweb_outbox_by_age ON _spyweb_outbox (job_id, created_at, key)",
    """CREATE INDEX _spyweb_outbox_failures
        ON _spyweb_outbox (job_id, state, created_at) WHERE error IS NOT NULL""",
    # The outbox in totals, so that nothing has to count a large one.
    """CREATE TABLE _spyweb_lanes (
        job_id TEXT, state TEXT, destination TEXT, alerts INTEGER NOT NULL, bytes INTEGER NOT NULL,
        PRIMARY KEY (job_id, state, destination)) WITHOUT ROWID""",
    """INSERT INTO _spyweb_lanes SELECT job_id, state, destination, count(*), sum(length(payload))
        FROM _spyweb_outbox GROUP BY 1, 2, 3""",
    f"CREATE TRIGGER _spyweb_queued AFTER INSERT ON _spyweb_outbox BEGIN {_COUNT_NEW}; END",
    f"CREATE TRIGGER _spyweb_unqueued AFTER DELETE ON _spyweb_outbox BEGIN {_UNCOUNT_OLD}; END",
    f"""CREATE TRIGGER _spyweb_requeued AFTER UPDATE OF state, payload ON _spyweb_outbox
        BEGIN {_COUNT_NEW}; {_UNCOUNT_OLD}; END""",
    """CREATE TABLE _spyweb_sent (
        key TEXT PRIMARY KEY,
        job_id TEXT NOT NULL,
        destination TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('delivered', 'discarded')),
        splittable INTEGER NOT NULL,
        created_at REAL NOT NULL,
        attempts INTEGER NOT NULL,
        error TEXT,
        items INTEGER,
        log TEXT NOT NULL,
        payload BLOB)  -- NULL for one that before_webhook never released""",
    "CREATE INDEX _spyweb_sent_by_age ON _spyweb_sent (job_id, created_at, key)",
)

FEEDS = ("CREATE TABLE _spyweb_feed_tokens (job_id TEXT PRIMARY KEY, token TEXT NOT NULL)",)


def upgrade() -> None:
    for statement in (*SEARCH, *DELIVERIES, *FEEDS):
        op.get_bind().exec_driver_sql(statement)
