import subprocess
import sys
from pathlib import Path

from tests.support.programs import need, need_namespaces
from tests.support.project import REPOSITORY, clean_environment


def test_nothing_that_a_page_loads_leads_further_inside():
    ip = need("ip")
    steps = ["link set lo up", "addr add 93.184.216.34 dev lo", "addr add 169.254.10.10 dev lo"]
    script = " && ".join([*(f"{ip} {step}" for step in steps), 'exec "$0" -P "$1"'])
    scenario = Path(__file__).with_name("closed_network.py")

    done = subprocess.run(
        [*need_namespaces(), "sh", "-c", script, sys.executable, scenario],
        env=clean_environment(PYTHONPATH=str(REPOSITORY)),
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
