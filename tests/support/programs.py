"""System programs that some tests need. .ci/run installs them all."""

import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(program):
    return shutil.which(program) or shutil.which(f"/usr/sbin/{program}") or missing(program)


def need_folder(path, package):
    return Path(path) if Path(path).is_dir() else missing(package)


def need_namespaces():
    """The command prefix that runs a program with a network and mounts of its own."""
    prefix = [need("unshare"), "--map-root-user", "--net", "--mount"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        missing("permission to make namespaces")
    return prefix


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
