"""The outbound gate. Any test that could open a connection runs in a network with no way out."""

import subprocess
import sys
from pathlib import Path

import pytest

from spyweb_fetcher.gate import BlockedError, GatedResolver, Reach, reach_needed
from tests.support.programs import need, need_namespaces
from tests.support.project import REPOSITORY, clean_environment
from tests.support.resolver import Names

REACHES = {
    Reach.PUBLIC: "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822",
    Reach.PRIVATE: """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1
        192.0.2.1 240.0.0.1 :: ::1 fc00::1 fec0::1 ff02::1 2001:db8::1 ::ffff:10.0.0.1 ::10.0.0.1
        64:ff9b::a00:1 2002:a00:1::""",
    Reach.LINK_LOCAL: "169.254.10.10 fe80::1 ::ffff:169.254.10.10",
}


@pytest.mark.parametrize("reach", REACHES)
def test_addresses_are_classed(reach):
    assert {
        address for address in REACHES[reach].split() if reach_needed(address) != reach
    } == set()


async def test_one_private_address_among_many_refuses_a_name():
    names = Names({"mixed.test": "93.184.216.34 10.0.0.1"})
    with pytest.raises(BlockedError, match=r"blocked private network address: 10\.0\.0\.1"):
        await GatedResolver(names, Reach.PUBLIC).resolve("mixed.test")
    assert len(await GatedResolver(names, Reach.PRIVATE).resolve("mixed.test")) == 2


@pytest.mark.parametrize("script", ["support/closed_network.py", "manners/closed_links.py"])
def test_pages_cannot_lead_further_inside(script):
    ip = need("ip")
    addresses = " && ".join(
        f"{ip} addr add {each} dev lo" for each in ("93.184.216.34", "169.254.10.10")
    )
    scenario = Path(__file__).parents[1] / script
    done = subprocess.run(
        [
            *need_namespaces(),
            "sh",
            "-c",
            f'{ip} link set lo up && {addresses} && exec "$0" -P "$1"',
            sys.executable,
            scenario,
        ],
        env=clean_environment(PYTHONPATH=str(REPOSITORY)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
