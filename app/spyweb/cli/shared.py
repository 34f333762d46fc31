"""The arguments and settings that several commands take."""

import dataclasses
import logging
import os
from typing import Annotated

import typer

from spyweb_core.logs import configure_logging
from spyweb_core.settings import Settings

_LEVELS = (logging.INFO, logging.WARNING, logging.ERROR)
_QUIETNESS = {"warn": 1, "warning": 1, "error": 2}


def _assignments(pairs: list[str] | None) -> list[str] | None:
    if not all(
        key.strip() and equals for key, equals, _ in (p.partition("=") for p in pairs or [])
    ):
        raise typer.BadParameter("write it as key=value")
    return pairs


JobArgument = Annotated[str, typer.Argument(help="A job's name or id.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", callback=_assignments, help="Override a key; repeatable."
    ),
]


def settings_of(quietness: int = 0, overrides: list[str] | None = None) -> Settings:
    quietness = quietness or _QUIETNESS.get(os.environ.get("SPYWEB_LOG", "").lower(), 0)
    configure_logging(_LEVELS[min(quietness, 2)])
    settings = Settings.from_environment(os.environ)
    return dataclasses.replace(settings, overrides=tuple(overrides or ()))


def print_version() -> None:
    """Print the version."""
    from spyweb_core.version import PLATFORM, VERSION

    print(f"SpyWeb v{VERSION} (Engine: Luau, DB: SQLite, Platform: {PLATFORM})")
