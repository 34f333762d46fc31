"""The latest alerts that have left the outbox, for the delivery log and for sending again."""

from spyweb_core.messages import MIB
from spyweb_store.sql import Sql

# For each job. Its newest alert is kept whatever its size.
ALERTS_KEPT = 200
BYTES_KEPT = 4 * MIB


def keep(sql: Sql, job_id: str, key: str, state: str) -> None:
    """Copy an alert from the outbox. What a script never released must never be sent."""
    sql.run(
        """INSERT OR REPLACE INTO _spyweb_sent
           SELECT key, job_id, destination, ?, splittable, created_at, attempts, error, items, log,
                  iif(state = 'held', NULL, payload)
           FROM _spyweb_outbox WHERE key = ?""",
        state,
        key,
    )
    sql.run(
        f"""DELETE FROM _spyweb_sent WHERE rowid IN (
                SELECT id FROM (
                    SELECT id, count(*) OVER newer AS number, total(size) OVER newer AS bytes
                    FROM (SELECT rowid AS id, length(payload) AS size FROM _spyweb_sent
                          WHERE job_id = ? LIMIT -1)
                    WINDOW newer AS (ORDER BY id DESC))
                WHERE number > {ALERTS_KEPT} OR (number > 1 AND bytes > {BYTES_KEPT}))""",
        job_id,
    )
