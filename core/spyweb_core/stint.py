"""Measures how busy a process or a thread has been."""

import time
from collections.abc import Callable


class Stint:
    """Begins when it is made."""

    def __init__(self, cpu_clock: Callable[[], float]) -> None:
        self._cpu_clock = cpu_clock
        self._began, self._worked = time.monotonic(), cpu_clock()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def busy_share(self) -> float:
        return (self._cpu_clock() - self._worked) / self.seconds
