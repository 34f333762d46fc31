"""How long one request to the gateway takes, with 100,000 records stored."""

import subprocess
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from bench import site
from bench.contenders import SPYWEB, write_job

REQUESTS = 300
SERVER = """function get:newest()
    return { body = db_query("SELECT json FROM records ORDER BY rowid DESC LIMIT 30") }
end"""
PATHS = {
    "30 records": "/api/records?job_id=listings",
    "1,000 records": "/api/records?job_id=listings&limit=1000",
    "a Lua endpoint, 30 rows": "/api/v/newest",
}


def measure(seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        site.write_pages(project, seed, pages=2000, items=50)
        with site.serving(project) as address:
            write_job(project, [f"{address}/{number}.html" for number in range(2000)])
            subprocess.run([SPYWEB, "run"], cwd=project, capture_output=True, check=True)
        (project / "server").mkdir()
        (project / "server" / "init.lua").write_text(SERVER)
        port = site.free_port()
        with subprocess.Popen([SPYWEB, "start", "-q", "--port", str(port)], cwd=project) as monitor:
            try:
                site.wait_for_port(port)
                print("One request at a time to the gateway, median")
                for label, path in PATHS.items():
                    print(f"  {label:<24} {_median_ms(port, path):5.1f} ms")
            finally:
                monitor.terminate()


def _median_ms(port: int, path: str) -> float:
    timings = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for _ in range(REQUESTS):
            started = time.perf_counter()
            connection.request("GET", path)
            reply = connection.getresponse()
            if b"title" not in reply.read():
                raise SystemExit(f"{path} answered {reply.status}, with no records")
            timings.append(time.perf_counter() - started)
    return median(timings) * 1000
