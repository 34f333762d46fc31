"""Turns an outbox payload into a title and a body that a person can read."""

from dataclasses import dataclass
from typing import Any

import orjson

from spyweb_core.alerts import common_tags, render
from spyweb_core.job import Notification

Flat = dict[str, Any]

_EVENTS = ("new", "changed", "gone", "back")


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    item_count: int = 0


def message_of(payload: bytes, templates: Notification | None = None) -> Message:
    whole = orjson.loads(payload)
    if "items" not in whole:
        return Message(_one_line(whole["title"]), whole["body"] or whole["title"])
    items, templates = whole["items"], templates or Notification()
    tags = common_tags(whole["job_name"], list(map(_keywords, items)))
    title = render(templates.title, tags).strip() or _title(whole["job_name"], items)
    body = "\n\n".join(_item_text(item, templates.body, tags) for item in items)
    return Message(_one_line(title), body.strip() or title, len(items))


def _title(job_name: str, items: list[Flat]) -> str:
    events = [item.get("_event", "new") for item in items]
    counts = ", ".join(f"{events.count(each)} {each}" for each in _EVENTS if each in events)
    return f"{job_name}: {counts}"


def _item_text(item: Flat, template: str, tags: dict[str, str]) -> str:
    event, previous = item.get("_event", "new"), item.get("_previous") or {}
    fields = {name: value for name, value in item.items() if isinstance(value, str)}
    lines = [] if event == "new" else [f"[{event}]"]
    if template:
        lines.append(render(template, tags | {"event": event} | fields))
    for name, value in fields.items():
        if name in ("_event", "_diff"):
            continue
        if name in previous:
            # The diff says the same in far fewer words.
            if "_diff" not in item:
                lines.append(f"{name}: {previous[name] or '(blank)'} → {value or '(blank)'}")
        elif value and not template:
            lines.append(f"{name}: {value}")
    if not template and (keywords := _keywords(item)):
        lines.append(f"keywords: {', '.join(keywords)}")
    return "\n".join([*lines, item["_diff"]] if "_diff" in item else lines)


def _keywords(item: Flat) -> list[str]:
    found = item.get("_keywords", item.get("keywords"))
    return found if isinstance(found, list) else []


def _one_line(text: str) -> str:
    """A title may become a header."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
