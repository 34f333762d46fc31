"""The commands for writing jobs and trying them out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spyweb.cli.shared import JobArgument, Overrides, print_version, settings_of

app = typer.Typer()


class Subject(StrEnum):
    CONFIG = "config"
    UPDATE = "update"


@app.command()
def init() -> None:
    """Write a starter project into the current folder."""
    from spyweb.commands.init import init

    init(Path.cwd())


@app.command()
def add(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="The page to watch.")],
    name: Annotated[str | None, typer.Option(help="The job's name.")] = None,
    interval: Annotated[int | None, typer.Option(min=1, help="Seconds between rounds.")] = None,
    alert: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An alert channel; repeatable.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Save without asking.")] = False,
) -> None:
    """Find the items on a page, and write a job that watches them."""
    from spyweb.commands.add import add

    root, settings, link = Path.cwd(), settings_of(1), context.obj
    raise typer.Exit(
        add(root, settings, link, url, name=name, interval=interval, alerts=alert or [], yes=yes)
    )


@app.command()
def check(subject: Annotated[Subject | None, typer.Argument()] = None) -> None:
    """Check the project's jobs. `check config` exits with 1 if one is broken."""
    from spyweb.commands.check import check_config

    if subject != Subject.CONFIG:
        print_version()
    if subject == Subject.UPDATE:
        print("This program does not update itself; upgrade it the way you installed it.")
    elif not check_config(Path.cwd()) and subject == Subject.CONFIG:
        raise typer.Exit(1)


@app.command()
def debug(context: typer.Context, job: JobArgument, overrides: Overrides = None) -> None:
    """Show what one cycle of a job finds, without storing or sending it."""
    from spyweb.commands.debug import debug

    raise typer.Exit(debug(Path.cwd(), settings_of(1, overrides), context.obj, job))


@app.command()
def test(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="Only this job's tests, or `server`.")] = None,
    substring: Annotated[str, typer.Argument(help="Only tests with this in their name.")] = "",
) -> None:
    """Run the project's Lua tests: the global functions named test_*."""
    from spyweb.commands.test import test

    raise typer.Exit(test(Path.cwd(), settings_of(1), context.obj, job, substring))


@app.command()
def alert_test(context: typer.Context, job: JobArgument) -> None:
    """Send a sample alert to each of a job's destinations."""
    from spyweb.commands.alert_test import alert_test

    raise typer.Exit(alert_test(Path.cwd(), settings_of(1), context.obj, job))


@app.command()
def types() -> None:
    """Write annotations that let an editor complete and check Lua scripts."""
    from spyweb.commands.types import write_types

    write_types(Path.cwd())
