"""Tells whether `spyweb run` means the project's jobs or a Python config. Jobs come first."""

from pathlib import Path

from spyweb_core.errors import SpywebError

CONFIG_NAME = "spyder_config.py"


def spyder_config(root: Path, config: Path | None, argument: str | None) -> Path | None:
    if config and argument:
        raise SpywebError("give either a job or --config, and not both")
    if config:
        return config / CONFIG_NAME if config.is_dir() else config
    path = Path(argument or ".")
    path = path if path.suffix == ".py" else path / CONFIG_NAME
    return path if _is_file(path) and not _means_jobs(root, argument) else None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A job's name need not be a possible path.
        return False


def _means_jobs(root: Path, argument: str | None) -> bool:
    if argument and argument.startswith((".", "/")):
        return False
    if not (root / "jobs.toml").exists() and not any(root.glob("jobs/*/*.toml")):
        return False
    if argument is None:
        return True
    from spyweb.commands.choosing import find_job
    from spyweb_store.project.catalog import Catalog

    catalog = Catalog(root)
    catalog.load()
    return find_job(catalog.entries.values(), argument) is not None
