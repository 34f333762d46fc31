"""What holds for every route."""

import asyncio
import json
import re

import httpx2
import schemathesis
from aiopenapi3 import OpenAPI
from fastapi.routing import iter_route_contexts
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from spyweb_api.application import gateway_app
from spyweb_api.builder.readers import Readers
from spyweb_api.limits import MAX_BODY_BYTES, MAX_DEPTH, MAX_LUA_BODY_BYTES
from spyweb_core.messages import DeliveryResult, Response
from spyweb_core.operations import new_op
from tests.api.served import KEY, served
from tests.support.project import DEFAULT_JOB, toml
from tests.support.web import Reply, listing

EXAMPLES = 25
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


def api_paths(api):
    paths = {
        route.path for route in iter_route_contexts(gateway_app(api.backend, Readers(1)).routes)
    }
    return {path for path in paths if path.startswith("/api") and "/public/" not in path}


async def test_every_route_is_behind_the_key_the_host_and_the_origin(api):
    await api.job()
    paths = {re.sub(r"\{.*?\}", "shop", path) for path in api_paths(api)}
    assert {"/api/v/shop", "/api/openapi.json", "/api/metrics", "/api/jobs/shop/feed"} < paths
    keyed = {"X-SpyWeb-Key": KEY}
    refusals = [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        (keyed | {"Host": "evil.test"}, 403),
        (keyed | {"Origin": "http://evil.test"}, 403),
    ]
    for path in paths:
        for method in METHODS:
            for headers, status in refusals:
                assert (await api.raw(path, method, None, headers)).status == status, (method, path)


async def test_the_document_describes_every_built_in_route(api):
    document = await api.get("/api/openapi.json")
    assert api_paths(api) - set(document["paths"]) == {"/api/v/{rest:path}"}
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert named == set(document["components"]["schemas"])
    for path in api_paths(api) & set(document["paths"]):
        for operation in document["paths"][path].values():
            [success] = [each for code, each in operation["responses"].items() if code < "300"]
            assert all(content["schema"] for content in success["content"].values()), path


async def test_large_and_deep_bodies_are_refused(api):
    for path, limit in {"/api/jobs/new": MAX_BODY_BYTES, "/api/v/x": MAX_LUA_BODY_BYTES}.items():
        promised = {"X-SpyWeb-Key": KEY, "Content-Length": str(limit + 1)}
        assert (await api.raw(path, "POST", None, promised)).status == 413
    chunks = iter([b" " * MAX_BODY_BYTES, b"1"])
    assert (await api.raw("/api/jobs/new", "POST", chunks)).status == 413
    deep = await api.raw("/api/jobs/check", "POST", '{"config": {"a": ' + "[" * 100_000)
    assert (deep.status, b"nested" in deep.body) == (422, True)
    await api.call("POST", "/api/jobs/check", {"toml": '\\"' + "[" * 2 * MAX_DEPTH})
    await api.call("POST", "/api/jobs/check", {"config": {"interval": 10**30}}, 422)
    assert (await api.raw("/api/jobs/check", "POST", b'\xef\xbb\xbf{"toml": ""}')).status == 200


async def test_probes_and_metrics(linked_api):
    api = linked_api
    await api.job()
    await api.job("bad", interval=0)
    for probe in ("/livez", "/readyz"):
        reply = await api.raw(probe, headers={"Host": "pod.test"})
        assert (reply.status, reply.body) == (200, b"")
    reply = await api.raw("/api/metrics", headers={"Authorization": f"Bearer {KEY}"})
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(reply.body.decode())
        for sample in family.samples
    }
    assert (samples["spyweb_job_up", "shop"], samples["spyweb_job_up", "bad"]) == (1, 0)
    assert (samples["spyweb_jobs", "broken"], samples["spyweb_services", "store"]) == (1, 1)


async def test_the_overview_pages_searches_and_counts(linked_api):
    api = linked_api
    for name, keys in {"a": {"name": "Öl"}, "b": {"enabled": False}, "c": {"interval": 0}}.items():
        await api.job(name, **keys)

    async def names(query):
        return [job["name"] for job in (await api.get(f"/api/overview?{query}"))["jobs"]]

    assert await names("sort=health") == ["c", "Öl", "b"]
    assert await names("sort=name&offset=1&limit=1") == ["c"]
    assert await names("health=broken&health=disabled") == ["b", "c"]
    found = await api.get("/api/overview?q=OL")
    assert (found["total"], found["recent"], sum(found["counts"].values())) == (1, {"öl": []}, 3)
    assert (await api.get("/api/jobs/%C3%B6l"))["health"] == "waiting"


async def test_the_overview_of_many_jobs_is_kept_for_a_moment_but_not_over_an_edit(api, clock):
    jobs = (
        toml({"name": f"j{n}", "url": "http://127.0.0.1:1/", **DEFAULT_JOB}) for n in range(500)
    )
    api.project.write("jobs.toml", "".join(f"[[jobs]]\n{job}" for job in jobs))
    await api.reload()

    async def first():
        return (await api.get("/api/overview?limit=1"))["jobs"][0]

    assert not (await first())["running"]
    await api.monitor.store.begin_round(new_op(), "j0")
    assert (await api.get("/api/jobs/j0"))["running"] and not (await first())["running"]
    clock.advance(1)
    assert (await first())["running"]
    await api.call("POST", "/api/jobs/j0/pause")
    assert (await first())["health"] == "disabled"


async def test_images_come_only_through_the_gate(api, web):
    web["/a.svg"] = Reply(b"<svg/>", headers={"Content-Type": "image/svg+xml"})
    web["/page"] = "<p>"
    await api.job(url=web.url, headers={"X-Token": "mine"})
    await api.job("other")
    home = web.url
    reply = await api.raw(f"/api/jobs/shop/image?url={home}/a.svg")
    assert (reply.body, "sandbox" in reply.headers["Content-Security-Policy"]) == (b"<svg/>", True)
    for path in (
        f"other/image?url={home}/a.svg",
        f"shop/image?url={home}/page",
        "shop/image?url=x",
    ):
        await api.get(f"/api/jobs/{path}", expect=422)
    [request] = web.at("/a.svg")
    assert "mine" not in str(request.headers)


async def test_an_image_that_is_sent_as_plain_bytes_is_known_by_its_first_ones(api, web):
    plain = {"Content-Type": "binary/octet-stream"}
    web["/a"], web["/b"] = Reply(b"GIF89a", headers=plain), Reply(b"<svg/>", headers=plain)
    await api.job(url=web.url)
    reply = await api.raw(f"/api/jobs/shop/image?url={web.url}/a")
    assert reply.headers["Content-Type"] == "image/gif"
    await api.get(f"/api/jobs/shop/image?url={web.url}/b", expect=422)


def test_a_generated_client_creates_a_job_and_reads_its_records(project, web):
    web["/"] = listing(*"abc")
    monitor = project.start(SPYWEB_API_KEY=KEY)
    document = monitor.request("/api/openapi.json", headers={"X-SpyWeb-Key": KEY}).body
    client = OpenAPI.loads(f"{monitor.url}/api/openapi.json", document.decode(), httpx2.Client)
    client.authenticate(key=KEY)
    job = client._.create_job(data={"config": {"name": "Shop", "url": web.url, **DEFAULT_JOB}})
    revision = ""
    while client._.get_job(parameters={"job_id": job.id}).last_run_at is None:
        revision = client._.wait_for_change(parameters={"revision": revision}).revision
    first = client._.list_records(parameters={"job_id": job.id, "limit": 2})
    rest = client._.list_records(parameters={"job_id": job.id, "cursor": first.next_cursor})
    titles = [record.model_dump()["fields"]["title"] for record in first.records + rest.records]
    assert titles == list("cba")


class Offline:
    """Stands in for the fetcher, so that nothing that is made up here is ever connected to."""

    async def fetch(self, request):
        return Response(200, request.url, listing(*"abcd").encode(), {"content-type": "text/html"})

    async def deliver(self, delivery):
        return DeliveryResult("delivered")

    async def browser_count(self):
        return 0


async def test_schemathesis_finds_no_fault(folder, clock):
    async with served(folder, clock, fetcher=Offline()) as api:
        api.store([{"title": "a", "price": "1"}])
        schema = schemathesis.openapi.from_dict(await api.get("/api/openapi.json"))
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) > 30
        for operation in operations:
            await api.job()
            await asyncio.to_thread(fuzz, operation, f"http://127.0.0.1:{api.port}")


def fuzz(operation, url):
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(st.one_of(modes), st.sampled_from([True, True, False]))
    def try_one(case, real_job):
        if real_job and "job_id" in (case.path_parameters or {}):
            case.path_parameters["job_id"] = "shop"
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        response = case.call(base_url=url, headers={"X-SpyWeb-Key": KEY})
        # A made-up id can make the path that of no route, whose 404 has no body.
        if response.content or response.status_code != 404:
            case.validate_response(response, checks=checks)

    try_one()
