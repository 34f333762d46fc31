"""A short storm. `python -m bench faults` is the long one."""

import pytest

from tests.faults.deployments import OneProcess, OnNats
from tests.faults.storm import weather


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("deployment", "faults"), [(OneProcess, 8), (OnNats, 5)])
def test_nothing_is_lost_doubled_or_falsely_gone(deployment, faults, tmp_path):
    counts = weather(tmp_path, deployment, faults, seed=1, longest_stall=3)
    assert set(counts) == {"kill", "stall", "outage"}
