"""A shop that keeps changing, a webhook receiver, and what should have come of both."""

import json
import random
import threading
import time
from collections import defaultdict

from tests.support.web import Reply

PAGES = 8
HOOKS = """
function before_store(items) store_set("busy", #items) return items end
function before_webhook(payload) payload.hooked = true return payload end
"""
PLAIN_JOBS, KEYED_JOBS = ("plain", "scripted"), ("keyed", "keyed_scripted")
# What an item that comes and goes does next. Its price returns to earlier ones, too.
NEXT_EVENTS = {"new": ("changed", "gone"), "changed": ("changed", "gone"), "gone": ("back",)}


class World:
    def __init__(self, project, web, seed):
        self.unreliable = True
        self.outage = None
        self.requested = threading.Event()
        self._project, self._web = project, web
        self._dice, self._luck = random.Random(seed), random.Random(f"{seed} site")
        self._lock = threading.Lock()
        # By title: the page, and the price or None while it is absent.
        self._shelf = {}
        self._lives = defaultdict(list)
        self._blinks = set()
        self._accepted = []
        web["*"], web["/hook"] = self._page, self._receive
        for number in range(PAGES * 3):
            self._add(f"{'restless' if number < PAGES else 'steady'}-{number}", number % PAGES)
        for name in (*PLAIN_JOBS, *KEYED_JOBS):
            self._write_job(name)

    def _write_job(self, name):
        tracking = {
            "fields": ["title:h2", "link:a@href", "price:b"],
            "key": ["link"],
            "alert_on": ["new", "changed", "gone", "back"],
        }
        self._project.job(
            name,
            urls=[f"{self._web.url}/{name}/{number}" for number in range(PAGES)],
            workers=2,
            interval=1,
            retries=0,
            webhook={"url": f"{self._web.url}/hook"},
            **(tracking if name in KEYED_JOBS else {}),
        )
        if name.endswith("scripted"):
            self._project.write(f"jobs/{name}/hooks.lua", HOOKS)

    # What happens

    def _add(self, title, page):
        self._shelf[title] = (page, "10")
        self._lives[title].append(("new", "10"))

    def grow(self):
        """Adds an item, and has a steady one missing from a single reply: that is not `gone`."""
        with self._lock:
            title = f"steady-{len(self._shelf)}"
            self._add(title, self._dice.randrange(PAGES))
            self._blinks |= {(job, f"steady-{len(self._shelf) - PAGES * 2}") for job in KEYED_JOBS}

    def stir(self):
        """Only once the monitor has caught up, since it need not see a state that is overtaken."""
        with self._lock:
            for title, life in self._lives.items():
                if title.startswith("restless"):
                    last, price = life[-1]
                    event = self._dice.choice(NEXT_EVENTS.get(last, NEXT_EVENTS["new"]))
                    if event == "changed":
                        price = self._dice.choice([p for p in ("10", "20", "30") if p != price])
                    life.append((event, price))
                    self._shelf[title] = (self._shelf[title][0], None if event == "gone" else price)

    def _page(self, request):
        job, number = request.path.split("/")[1:]
        self.requested.set()
        if self.unreliable and self._luck.random() < 0.02:
            return Reply(status=500)
        with self._lock:
            here = {title: price for title, (at, price) in self._shelf.items() if at == int(number)}
            blinks = {(job, title) for title in here} & self._blinks
            self._blinks -= blinks
        time.sleep(self._luck.uniform(0, 0.1))  # So that faults fall inside cycles.
        return "".join(
            f'<div class="item"><h2>{title}</h2><b>{price}</b><a href="/p/{title}">more</a></div>'
            for title, price in here.items()
            if price and (job, title) not in blinks
        )

    def _receive(self, request):
        outage = self.outage
        if outage in (None, "forgets to answer"):
            self._accepted.append((request.headers["Idempotency-Key"], request.json))
        if outage in ("hangs up", "forgets to answer"):
            raise ConnectionResetError
        return Reply(status=503 if outage else 200)

    # What should have come of it

    def expected(self, job):
        if job in KEYED_JOBS:
            return dict(self._lives)
        return {title: [(None, None)] for title in self._lives}

    def stored(self, job):
        rows = self._project.sql("SELECT json FROM records WHERE job_id = ? ORDER BY rev_ts", job)
        records = [json.loads(text) for (text,) in rows]
        return _lives_of({**each["fields"], "_event": each.get("event")} for each in records)

    def alerted(self, job):
        """An alert may come again, but only under its own key and unchanged."""
        alerts = {(key, json.dumps(alert, sort_keys=True)): alert for key, alert in self._accepted}
        mine = [alert for alert in alerts.values() if alert["job_name"] == job]
        assert all(alert.get("hooked", False) == job.endswith("scripted") for alert in mine)
        return _lives_of(item for alert in mine for item in alert["items"])

    def differences(self, view):
        """Pairs of what was expected and what `view` has, by job and item."""
        found = {}
        for job in (*PLAIN_JOBS, *KEYED_JOBS):
            expected, actual = self.expected(job), view(job)
            for title in expected.keys() | actual.keys():
                if expected.get(title) != actual.get(title):
                    found[job, title] = (expected.get(title, []), actual.get(title, []))
        return found

    def caught_up(self, view):
        """Fails at once on what no waiting can mend."""
        behind = self.differences(view)
        wrong = {key: pair for key, pair in behind.items() if pair[1] != pair[0][: len(pair[1])]}
        assert not wrong, f"expected and {view.__name__}: {wrong}"
        return not behind


def _lives_of(items):
    lives = defaultdict(list)
    for item in items:
        lives[item["title"]].append((item.get("_event"), item.get("price")))
    return lives
