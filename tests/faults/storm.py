"""Seeded kills, stalls and receiver outages, and the check that they cost nothing."""

import random
import time
from collections import Counter
from contextlib import closing, suppress

import psutil

from tests.faults.world import World
from tests.support.programs import is_alive
from tests.support.project import Project
from tests.support.waiting import wait_until
from tests.support.web import Web

PATIENCE_SECONDS = 180
KINDS = ("kill", "kill", "stall", "outage")
OUTAGES = ("refuses", "hangs up", "forgets to answer")


def weather(folder, deployment_type, faults, seed, longest_stall=None, log=print):
    """Returns how many faults of each kind there were. The seed fixes them, but not the timing."""
    project = Project(folder / "project")
    with Web() as web, closing(deployment_type(project)) as deployment:
        storm = _Storm(World(project, web, seed), deployment, seed, longest_stall, log)
        try:
            storm.blow(faults)
        finally:
            for monitor in project.monitors:
                monitor.kill()
    assert project.sql("PRAGMA integrity_check") == [("ok",)]
    for monitor in project.monitors:
        assert "Traceback" not in monitor.log, monitor.log
    return storm.counts


class _Storm:
    def __init__(self, world, deployment, seed, longest_stall, log):
        self.counts = Counter()
        self._world, self._deployment, self._log = world, deployment, log
        self._dice = random.Random(seed)
        self._kinds = _dealt(self._dice, KINDS)
        self._parts = {kind: _dealt(self._dice, deployment.parts) for kind in KINDS}
        self._longest_stall = longest_stall or deployment.longest_stall

    def blow(self, faults):
        world = self._world
        self._deployment.start()
        self._settle(world.stored)
        while left := faults - self.counts.total():
            world.stir()
            for _ in range(min(left, self._dice.randint(2, 5))):
                world.grow()
                self._strike()
            world.outage = None
            self._settle(world.stored)
        # More rounds, in which whatever was left in a wrong state would show.
        world.unreliable = False
        for _ in range(2):
            world.stir()
            self._settle(world.stored)
        self._settle(world.alerted)

    def _settle(self, view):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._world.caught_up(view):
            assert time.monotonic() < deadline, f"lost: {self._world.differences(view)}"
            time.sleep(0.2)

    def _strike(self):
        dice, kind = self._dice, next(self._kinds)
        part, pick = next(self._parts[kind]), dice.random()
        seconds = dice.random() ** 2 * self._longest_stall
        self._world.requested.clear()
        self._world.requested.wait(2)
        time.sleep(dice.uniform(0, 0.3))
        if kind == "outage":  # Until the end of this burst of faults.
            self._world.outage = what = OUTAGES[int(pick * len(OUTAGES))]
        else:
            victims = wait_until(lambda: self._alive(part), PATIENCE_SECONDS)
            victim = victims[int(pick * len(victims))]
            what = f"{part} {victim.pid}" + (f" for {seconds:.1f} s" if kind == "stall" else "")
        self.counts[kind] += 1
        self._log(f"{time.strftime('%X')} fault {self.counts.total()}: {kind} {what}")
        if kind == "kill":
            self._kill(victim, part)
        elif kind == "stall":
            _stall(victim, seconds)

    def _alive(self, part):
        return list(filter(is_alive, self._deployment.processes_of(part)))

    def _kill(self, victim, part):
        with suppress(psutil.NoSuchProcess):
            victim.kill()
        wait_until(lambda: not is_alive(victim))
        self._deployment.revive(part)


def _dealt(dice, cards):
    """Each comes once before any comes again, so that a short storm has some of everything."""
    while True:
        yield from dice.sample(cards, len(cards))


def _stall(victim, seconds):
    with suppress(psutil.NoSuchProcess):
        victim.suspend()
        try:
            time.sleep(seconds)
        finally:
            victim.resume()
