"""Extraction from a page in memory, for a job that the real loader has checked."""

from spyweb_core.extract import extract
from spyweb_core.messages import Response
from spyweb_core.recipes import recipe_of
from spyweb_store.project.job_rules import build_job

URL = "http://shop.test/a/b"


def job_of(scripted=False, **config):
    return build_job({"name": "x", "url": URL, **config}, scripted=scripted)


def response_of(body, content_type="text/html", url=URL, **headers):
    body = body.encode() if isinstance(body, str) else body
    return Response(200, url, body, {"content-type": content_type, **headers})


def read(body, content_type="text/html", **config):
    return extract(response_of(body, content_type), recipe_of(job_of(**config), [], URL))


def rows(body, content_type="text/html", **config):
    return [item.fields for item in read(body, content_type, **config).items]


def typed(kind, *texts, lang="", field=None, **config):
    """A page with one item for each text, whose field `v` is of that kind."""
    items = "".join(f"<div class=item>{text}</div>" for text in texts)
    fields = [{"name": "v", "selector": ".item", "type": kind, **(field or {})}]
    return read(f'<html lang="{lang}">{items}', selector=".item", fields=fields, **config)


def values(extraction):
    """None stands for a value that is blank because it is unsure."""
    assert all(item.fields["v"] == "" for item in extraction.items if item.unsure)
    return [None if item.unsure == ["v"] else item.fields["v"] for item in extraction.items]
