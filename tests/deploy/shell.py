"""Runs commands, among them the very ones that the manual gives."""

import re
import subprocess

from tests.support.project import REPOSITORY


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def bash(script, folder):
    return run("bash", "-euo", "pipefail", "-c", script, cwd=folder, stdin=subprocess.DEVNULL)


def documented(page, heading):
    """The first block of commands under a heading."""
    section = (REPOSITORY / "docs" / page).read_text().split(f"\n## {heading}\n")[1]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
