"""What is said about new items: the default webhook payload and the desktop notice."""

import re
import time
from collections.abc import Sequence
from urllib.parse import quote

import orjson

from spyweb_core.job import Job
from spyweb_core.messages import Candidate, Item, Notice

WEBHOOK = "webhook"
DESKTOP = "desktop"

# A field's name may have any letters, but only a plain name is dropped when it is unknown.
_TAG = re.compile(r"\{(?:(\w+)|([^{}]+))\}", re.ASCII)
_ITEMS_SHOWN = 3
_FIELDS_SHOWN = 5
_DIFF_SHOWN = 600


def alert_key(commit_op: str, destination: str) -> str:
    """Names the alert in the outbox, and is its idempotency key."""
    return f"{commit_op}-{destination}"


def default_payload(job_name: str, items: Sequence[Item | Candidate]) -> bytes:
    return _payload(job_name, [_flat(item) for item in items])


def notice_payload(job_name: str, notice: Notice) -> bytes:
    """Word that a job is broken or has recovered, which never goes to the item webhook."""
    return orjson.dumps({"job_name": job_name, "title": notice.title, "body": notice.body})


def split_payload(payload: bytes) -> list[bytes]:
    """The two halves of a default payload, or nothing if it has only one item."""
    whole = orjson.loads(payload)
    middle = len(whole["items"]) // 2
    halves = (whole["items"][:middle], whole["items"][middle:]) if middle else ()
    return [_payload(whole["job_name"], items) for items in halves]


def _payload(job_name: str, items: list[dict[str, object]]) -> bytes:
    return orjson.dumps({"job_name": job_name, "item_count": len(items), "items": items})


def _flat(item: Item | Candidate) -> dict[str, object]:
    flat: dict[str, object] = dict(item.fields)
    if item.matches:
        flat["_keywords" if "keywords" in flat else "keywords"] = item.matches
    if isinstance(item, Candidate) and item.event:
        extras = {"_event": item.event, "_previous": item.previous, "_diff": item.diff}
        flat |= {name: value for name, value in extras.items() if value}
    return flat


def desktop_notice(job: Job, items: Sequence[Item | Candidate], gateway_port: int) -> Notice:
    tags = common_tags(job.name, [item.matches for item in items])
    tags["url"] = f"127.0.0.1:{gateway_port}/api/records?job_id={quote(job.id)}"
    count = len(items)
    title = render(job.notification.title, tags).strip()
    if not title and any(_event(item) != "new" for item in items):
        title = f"{'An update' if count == 1 else f'{count} updates'} from {job.name}"
    elif not title:
        title = f"{'New match' if count == 1 else f'{count} new matches'} from {job.name}"
    bodies = [_item_body(job, item, tags) for item in items[:_ITEMS_SHOWN]]
    if count > _ITEMS_SHOWN:
        bodies.append(f"+ {count - _ITEMS_SHOWN} more")
    return Notice(title, "\n---\n".join(bodies), job.notification.timeout)


def common_tags(job_name: str, matches_of_each_item: list[list[str]]) -> dict[str, str]:
    matches = dict.fromkeys(match for each in matches_of_each_item for match in each)
    now = str(int(time.time()))
    return {
        "job_name": job_name,
        "item_count": str(len(matches_of_each_item)),
        "timestamp": now,
        "time": now,
        "matches": ", ".join(matches),
        "matches_multiline": "\n".join(matches),
        "match_count": str(len(matches)),
    }


def _event(item: Item | Candidate) -> str:
    return item.event or "new" if isinstance(item, Candidate) else "new"


def _item_body(job: Job, item: Item | Candidate, tags: dict[str, str]) -> str:
    if job.notification.body:
        return render(job.notification.body, tags | {"event": _event(item)} | item.fields)
    if isinstance(item, Candidate) and item.diff:
        return item.diff[:_DIFF_SHOWN]
    previous = item.previous or {} if isinstance(item, Candidate) else {}
    values = item.fields | {n: f"{old} → {item.fields.get(n, '')}" for n, old in previous.items()}
    filled = [field.name for field in job.all_fields if values.get(field.name, "").strip()]
    shown = [name for at, name in enumerate(filled) if at < _FIELDS_SHOWN or name in previous]
    lines = [_event(item).title()] if _event(item) != "new" else []
    lines += [f"{_label(name)}: {values[name]}" for name in shown]
    if item.matches:
        lines.append(f"Keywords: {', '.join(item.matches)}")
    return "\n".join(lines)


def _label(name: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in name.split("_") if word)


def render(template: str, tags: dict[str, str]) -> str:
    return _TAG.sub(
        lambda tag: tags.get(tag[1], "") if tag[1] else tags.get(tag[2], tag[0]), template
    )
