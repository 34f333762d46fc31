"""A client of a gateway that may still be starting."""

import json
from dataclasses import dataclass

from tests.support.project import request
from tests.support.waiting import wait_until


def reply_if_up(port, path, headers=None):
    try:
        reply = request(port, path, headers=headers)
    except ConnectionError:
        return None
    return reply if reply.status == 200 else None


@dataclass
class Gateway:
    port: int
    key: str

    def get(self, path):
        reply = wait_until(lambda: reply_if_up(self.port, path, {"X-SpyWeb-Key": self.key}))
        return json.loads(reply.body)

    def records(self, job_id):
        return self.get(f"/api/records?job_id={job_id}&limit=1000").get("records", [])
