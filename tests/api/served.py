"""A gateway on a real socket, in the test's own process."""

import asyncio
import json
import sqlite3
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from spyweb.link import direct
from spyweb_api.backend import Backend
from spyweb_api.service import Gateway, listen
from spyweb_core.settings import Settings
from tests.support.project import request
from tests.support.running import loaded

KEY = "sesame"
# Above 2^53, and odd, as adopted records' are.
FIRST_ID = 1_767_225_600_000_000_001


@dataclass
class Served:
    project: object
    monitor: object
    backend: Backend
    port: int

    @property
    def database(self):
        return self.monitor.local_services.database

    async def raw(self, path, method="GET", body=None, headers=None):
        headers = {"X-SpyWeb-Key": KEY} if headers is None else headers
        return await asyncio.to_thread(request, self.port, path, method, headers, body)

    async def call(self, method, path, body=None, expect=200):
        reply = await self.raw(path, method, None if body is None else json.dumps(body))
        assert reply.status == expect, reply.body
        return json.loads(reply.body)

    async def get(self, path, expect=200):
        return await self.call("GET", path, expect=expect)

    async def job(self, folder="shop", **config):
        self.project.job(folder, **{"url": "http://127.0.0.1:1/", **config})
        await self.reload()

    async def reload(self):
        await self.monitor.local_store.load()

    def store(self, records, job_id="shop", first=0):
        """Each is a record's fields, or a whole record. They are a second apart."""
        rows = []
        for number, each in enumerate(records, first):
            record = {"timestamp": FIRST_ID + number * 10**9, "hash": f"h{number}"}
            record |= each if "fields" in each else {"fields": each}
            rows.append((job_id, record["timestamp"], json.dumps(record)))
        with closing(sqlite3.connect(self.project.root / "data", timeout=30)) as data, data:
            data.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)

    async def titles(self, query="", job_id="shop"):
        """From every page."""
        titles, cursor = [], ""
        while cursor is not None:
            page = await self.get(f"/api/jobs/{job_id}/records?{query}&cursor={cursor}")
            titles += [record["fields"].get("title") for record in page["records"]]
            cursor = page["next_cursor"]
        return titles


@asynccontextmanager
async def served(project, clock, link=direct, fetcher=None):
    settings, stop = Settings(port=0, api_key=KEY), asyncio.Event()
    async with loaded(project, link, clock) as monitor:
        fetcher = fetcher or monitor.fetcher
        backend = Backend.in_one_process(monitor.connect, monitor.hookrunner, fetcher)
        with listen(settings) as listener:
            serving = asyncio.create_task(Gateway(backend, settings).serve(listener, stop))
            try:
                yield Served(project, monitor, backend, listener.getsockname()[1])
            finally:
                stop.set()
                await serving
