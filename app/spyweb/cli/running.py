"""The commands that run jobs, in one process or in a cluster."""

import dataclasses
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spyweb.cli.shared import Overrides, settings_of

app = typer.Typer()


class Role(StrEnum):
    SCHEDULER = "scheduler"
    FETCHER = "fetcher"
    HOOKRUNNER = "hookrunner"
    STORE = "store"
    API = "api"


@app.command()
def start(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The gateway's port.")] = None,
    no_server: Annotated[bool, typer.Option("--no-server", "-n", help="No gateway.")] = False,
    quiet: Annotated[
        int, typer.Option("--quiet", "-q", count=True, help="Warnings only; twice, errors only.")
    ] = 0,
    overrides: Overrides = None,
) -> None:
    """Run the jobs on their schedules, and serve the dashboard."""
    from spyweb.commands.start import start

    settings = settings_of(quiet, overrides)
    settings = dataclasses.replace(
        settings,
        port=settings.port if port is None else port,
        serve_gateway=settings.serve_gateway and not no_server,
    )
    start(Path.cwd(), settings, context.obj)


@app.command()
def run(
    context: typer.Context,
    job: Annotated[
        str | None, typer.Argument(help="Only this job, or a folder with spyder_config.py.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option("--config", "-c", metavar="FILE", help="A Python indexer and scraper."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="A line of JSON for each item.")] = False,
    overrides: Overrides = None,
) -> None:
    """Run one round of every enabled job, show the new items, and exit."""
    from spyweb.commands.finding_spyder import spyder_config

    settings = settings_of(1, overrides)
    if config := spyder_config(Path.cwd(), config, job):
        from spyweb.commands.run_spyder import run_spyder

        raise typer.Exit(run_spyder(config, settings, as_json=as_json))
    from spyweb.commands.run import run

    raise typer.Exit(run(Path.cwd(), settings, context.obj, job, as_json=as_json))


@app.command()
def serve(role: Role) -> None:
    """Run one service of a cluster, on the NATS server at SPYWEB_NATS_URL."""
    from spyweb.commands.serve import serve

    serve(role.value, Path.cwd(), settings_of())


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Show a cluster's live services, its backlog and each job's health."""
    from spyweb.commands.status import status

    status(settings_of(1), as_json=as_json)
