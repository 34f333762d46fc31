"""The token, if there is one, that opens each job's feed."""

from spyweb_store.sql import Sql


def of_job(sql: Sql, job_id: str) -> str | None:
    token: str | None = sql.value("SELECT token FROM _spyweb_feed_tokens WHERE job_id = ?", job_id)
    return token


def replace(sql: Sql, job_id: str, token: str | None) -> None:
    sql.run("DELETE FROM _spyweb_feed_tokens WHERE job_id = ?", job_id)
    if token is not None:
        sql.run("INSERT INTO _spyweb_feed_tokens VALUES (?, ?)", job_id, token)
