"""Records as an Atom feed, in which whatever a page said stays text."""

import contextlib
import html
import re
import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec.structs import replace

from spyweb_api.export import iso_time
from spyweb_core.archive import Column, RecordPage, StoredRecord
from spyweb_core.urls import parse_absolute

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def atom_feed(job_id: str, page: RecordPage) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _urn(job_id))
    _add(feed, "title", page.job_name)
    _add(feed, "updated", iso_time(page.records[0].time if page.records else 0))
    _add(SubElement(feed, "author"), "name", "SpyWeb")
    for record in page.records:
        _add_entry(feed, job_id, record, page.fields)
    document: bytes = tostring(feed, "utf-8", xml_declaration=True)
    return document


def _add_entry(feed: Element, job_id: str, record: StoredRecord, columns: list[Column]) -> None:
    in_order = {
        each.name: record.fields[each.name] for each in columns if each.name in record.fields
    }
    record = replace(record, fields=in_order)
    entry = SubElement(feed, "entry")
    _add(entry, "id", _urn(f"{job_id}/{record.id}"))
    _add(entry, "title", record.title or "(blank)", type="text")
    _add(entry, "updated", iso_time(record.time))
    SubElement(entry, "category", term=record.event)
    if link := _link_of(record, columns):
        SubElement(entry, "link", href=link)
    _add(entry, "content", "<br>".join(map(html.escape, _lines(record))), type="html")


def _lines(record: StoredRecord) -> list[str]:
    was = {name: f" (was {value or 'blank'})" for name, value in record.previous.items()}
    lines = [f"{name}: {value}{was.get(name, '')}" for name, value in record.fields.items()]
    return lines if record.event == "new" else [record.event.capitalize(), *lines]


def _link_of(record: StoredRecord, columns: list[Column]) -> str | None:
    for column in columns:
        if column.type == "link":
            with contextlib.suppress(ValueError):
                return parse_absolute(record.fields.get(column.name, "")).href
    return None


def _add(parent: Element, name: str, text: str, **attributes: str) -> None:
    SubElement(parent, name, attributes).text = _NOT_IN_XML.sub("\ufffd", text)


def _urn(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"spyweb:{name}").urn
