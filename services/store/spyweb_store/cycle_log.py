"""Gathers the reports of cycles, for which nobody waits, and writes many at once."""

import asyncio
from collections.abc import Callable

from spyweb_core.messages import CycleReport
from spyweb_core.operations import new_op
from spyweb_store.tables import history
from spyweb_store.writer import Writer

GATHERING_SECONDS = 0.1
# In memory only: a report that is kept twice across a restart does no harm.
_OPS_REMEMBERED = 20_000


class CycleLog:
    def __init__(self, writer: Writer, written: Callable[[], None]) -> None:
        self._writer = writer
        self._written = written
        self._waiting: list[CycleReport] = []
        self._ops: set[str] = set()
        self._older_ops: set[str] = set()

    def add(self, op: str, report: CycleReport) -> bool:
        """False for a repeat."""
        if op in self._ops or op in self._older_ops:
            return False
        if len(self._ops) >= _OPS_REMEMBERED:
            self._older_ops, self._ops = self._ops, set()
        self._ops.add(op)
        if not self._waiting:
            asyncio.get_running_loop().call_later(GATHERING_SECONDS, self.flush)
        self._waiting.append(report)
        return True

    def flush(self) -> None:
        """They are written no later than the next write. A failure shows in the status."""
        if reports := self._waiting:
            self._waiting = []
            self._writer.write_unawaited(
                new_op(), history.record_cycles, reports, lambda _: self._written()
            )
