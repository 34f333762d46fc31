"""No reply has a secret, wherever the job keeps it and whatever goes wrong."""

import json

from tests.support.waiting import wait_until
from tests.support.web import Reply

NOSY_HOOKS = """
function before_fetch(request)
    for name, value in pairs(request.headers) do log(name .. ": " .. value) end
    log(request.url)
    return request
end
"""


def test_no_route_shows_a_secret(folder, web):
    web["/list"] = '<div class="item"><h2>Lamp</h2><a href="/1">more</a></div>'
    web["*"] = Reply(status=410)
    login = web.url.replace("://", "://me:hush-login@")
    secrets = {
        "headers": {"X-Kept": "${SPYWEB_HEADER}", "Authorization": "Bearer hush-typed-header"},
        "webhook": {"url": f"{web.url}/hush-hook", "headers": {"X-Sign": "hush-signature"}},
        "alerts": [f"{web.url.replace('http', 'json')}/hush-channel"],
    }
    folder.job("well", url=f"{web.url}/list?api_key=hush-query&a=${{SPYWEB_QUERY}}", **secrets)
    folder.job("failing", url=f"{login}/${{SPYWEB_QUERY}}", **secrets)
    folder.job("proxied", url=web.url, retries=0, proxy={"urls": [login]}, **secrets)
    folder.job("broken", url=web.url, timezone="${SPYWEB_QUERY}", **secrets)
    folder.job("nosy", url=f"{web.url}/list?token=hush-query", **secrets)
    folder.write("jobs/nosy/hooks.lua", NOSY_HOOKS)
    monitor = folder.start(SPYWEB_HEADER="hush-header", SPYWEB_QUERY="hush-variable")
    wait_until(lambda: not monitor.get("/api/overview")["counts"]["waiting"])
    wait_until(lambda: monitor.get("/api/jobs/well")["alerts"]["rejected"])

    paths = [
        path for path, does in monitor.get("/api/openapi.json")["paths"].items() if "get" in does
    ]
    alert = monitor.get("/api/jobs/well/deliveries")["alerts"][0]["key"]
    shown = {
        path: monitor.request(f"{path}?field=title:Lamp&url={web.url}/a.png").body.decode()
        for job in ("well", "failing", "proxied", "broken", "nosy")
        for path in (each.format(job_id=job, key=alert) for each in paths)
    }
    assert "Lamp" in shown["/api/jobs/well/export"]
    assert json.loads(shown["/api/jobs/nosy/activity"])["cycles"][0]["logs"]
    assert {path: text for path, text in shown.items() if "hush" in text} == {}
