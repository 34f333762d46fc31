"""200 seeded faults over both deployments, after which every item and event must be right."""

import shutil
import tempfile
import time
from pathlib import Path

from tests.faults.deployments import OneProcess, OnNats
from tests.faults.storm import weather


def measure(seed: int, faults: int = 200) -> None:
    for name, deployment in (("one process", OneProcess), ("cluster", OnNats)):
        folder, started = Path(tempfile.mkdtemp(prefix="spyweb-faults-")), time.monotonic()
        print(f"Faults in {name}, seed {seed}; after a failure the logs stay in {folder}")
        with (folder / "faults.txt").open("w", buffering=1) as log:
            counts = weather(
                folder, deployment, faults // 2, seed, log=lambda line: print(line, file=log)
            )
        shutil.rmtree(folder)
        kinds = ", ".join(f"{count} {kind}s" for kind, count in sorted(counts.items()))
        print(f"  {kinds} in {time.monotonic() - started:.0f} s: no item lost or stored twice,")
        print("  no false event, every alert delivered, and the database is sound")
