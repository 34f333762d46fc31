"""The lines that `spyweb test` prints."""

import sys
import time

from spyweb_core.logs import complain, say


class Report:
    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._passed = 0
        self._failures: list[tuple[str, str]] = []

    def begin_suite(self, title: str, tests: int) -> None:
        if tests:
            say(f"\nTests for {title} ({tests})\n{'-' * 60}")

    def add(self, name: str, failure: str | None) -> None:
        sys.stdout.write(f"  test {name:<32} ... ")
        if failure is None:
            self._passed += 1
            say("OK")
            return
        self._failures.append((name, failure))
        sys.stdout.flush()
        complain("FAILED")

    def load_failed(self, title: str, error: str) -> None:
        self._failures.append((title, f"could not be loaded: {error}"))

    def finish(self) -> int:
        """Returns the exit code."""
        if self._failures:
            complain("\nfailures:")
        for name, failure in self._failures:
            complain(f"\n---- {name} stdout ----\n{failure}")
        seconds = time.perf_counter() - self._started
        took = f"{seconds:.2f}s" if seconds >= 1 else f"{seconds * 1000:.2f}ms"
        counts = f"({self._passed}) Passed; ({len(self._failures)}) Failed"
        say(
            f"Test Result: {'FAILED' if self._failures else 'PASSED'}. {counts}; Finished in {took}"
        )
        return 1 if self._failures else 0
