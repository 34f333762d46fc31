"""Commits: new items become seen hashes, records and alerts, all or none."""

from spyweb_core.alerts import WEBHOOK, alert_key, default_payload
from spyweb_core.errors import SpywebError
from spyweb_core.messages import Candidate, Commit
from spyweb_store.sql import Sql
from spyweb_store.tables import outbox, pages, records, seen
from spyweb_store.tables.fresh import FreshHashes


def commit_all(fresh: FreshHashes, sql: Sql, commits: list[tuple[str, Commit]]) -> list[list[int]]:
    """For each pair of an op and its commit, the positions of the new candidates."""
    by_job: dict[str, dict[str, Commit]] = {}
    for op, commit in commits:
        by_job.setdefault(commit.job_id, {})[op] = commit
    positions: dict[str, list[int]] = {}
    for job_id, job_commits in by_job.items():
        positions |= _store_new_items(fresh, sql, job_id, job_commits)
    for op, commit in commits:
        if commit.destinations and not commit.silent:
            queue_alerts(sql, op, commit, [commit.candidates[at] for at in positions[op]])
    pages.remember(sql, [commit for _, commit in commits])
    return [positions[op] for op, _ in commits]


def _store_new_items(
    fresh: FreshHashes, sql: Sql, job_id: str, commits: dict[str, Commit]
) -> dict[str, list[int]]:
    candidates = [candidate for commit in commits.values() for candidate in commit.candidates]
    known = seen.known_of(sql, job_id, candidates)
    known |= fresh.among(sql, job_id, [candidate.hash for candidate in candidates])
    positions = {op: _first_sightings(commit, known) for op, commit in commits.items()}
    if new := [commits[op].candidates[at] for op in commits for at in positions[op]]:
        fresh.add(sql, job_id, {item.hash: "" for item in new})
        records.append(sql, job_id, new)
    return positions


def _first_sightings(commit: Commit, known: set[str]) -> list[int]:
    positions = []
    for position, candidate in enumerate(commit.candidates):
        if candidate.hash not in known:
            known.add(candidate.hash)
            positions.append(position)
    return positions


def queue_alerts(sql: Sql, op: str, commit: Commit, items: list[Candidate]) -> None:
    if not (items and commit.destinations):
        return
    if outbox.is_full(sql, commit.job_id):
        raise SpywebError(
            "the job's outbox is full; nothing is stored until its alerts get through"
        )
    payload = default_payload(commit.job_name, items)
    for destination in commit.destinations:
        held = commit.hold and destination == WEBHOOK
        outbox.add(sql, alert_key(op, destination), commit.job_id, destination, payload, held=held)
