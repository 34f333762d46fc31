import os
import secrets
import shutil
import subprocess

import pytest

from tests.deploy.shell import run
from tests.support.programs import missing, need
from tests.support.project import REPOSITORY


@pytest.fixture(scope="module")
def image_name():
    """A name of the tests' own, so that they replace no image of yours."""
    if subprocess.run([need("docker"), "info"], capture_output=True).returncode:
        missing("a Docker engine")
    name = f"spyweb-test-{secrets.token_hex(4)}"
    yield name
    subprocess.run(["docker", "image", "rm", name], capture_output=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory, image_name):
    """What a fresh clone would hold, were everything committed. It is private, and not root's."""
    # Compose names its volumes after the folder.
    folder = tmp_path_factory.mktemp(image_name)
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    )
    for path in listed.split("\0"):
        if (REPOSITORY / path).is_file() and path != ".env":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / path, folder / path)
    if os.geteuid() == 0:
        run("chown", "-R", "4321:4322", folder)
    return folder
