import json

from tests.cluster.conftest import cluster, cold_cluster  # noqa: F401
from tests.support.project import DEFAULT_JOB
from tests.support.waiting import wait_until
from tests.support.web import listing


def test_the_gateway_works_through_nats(cluster, web):  # noqa: F811
    web["/"] = listing("lamp", "desk")
    gateway = cluster.start()
    draft = json.dumps({"config": {"name": "shop", "url": web.url, **DEFAULT_JOB}})
    assert gateway.request("/api/jobs/new", "POST", body=draft).status == 201
    assert gateway.request("/api/jobs/new", "POST", body=draft).status == 409
    gateway.wait_for_health("ok")
    [record] = gateway.get("/api/jobs/shop/records?q=lam")["records"]
    assert record["fields"]["title"] == "lamp"
    assert gateway.request("/api/jobs/shop/export").body.count(b"\n") == 3
    wait_until(lambda: cluster.project.sql("SELECT indexed FROM _spyweb_search_mark") == [(2,)])

    seen = gateway.get("/api/cluster")
    assert (seen["clustered"], seen["backlog"], len(seen["services"])) == (True, 0, 5)
    assert gateway.request("/readyz").status == 200
    cluster.services["store"][0].stop()
    assert (gateway.request("/livez").status, gateway.request("/readyz").status) == (200, 503)
