"""The commands for what a project has stored."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spyweb.cli.shared import JobArgument, settings_of

app = typer.Typer()


class ExportFormat(StrEnum):
    CSV = "csv"
    JSON = "json"
    JSONL = "jsonl"


class ProfileAction(StrEnum):
    CHECK = "check"
    LIST = "list"
    CLEAR = "clear"
    DELETE = "delete"


@app.command()
def export(
    job: JobArgument,
    format_: Annotated[
        ExportFormat | None,
        typer.Option("--format", case_sensitive=False, help="By default FILE's ending, or csv."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="In place of stdout.")
    ] = None,
) -> None:
    """Write out all of a job's records."""
    from spyweb.commands.export import export

    ending = output.suffix[1:].lower() if output else ""
    chosen = format_ or next((each for each in ExportFormat if each == ending), ExportFormat.CSV)
    raise typer.Exit(export(Path.cwd(), settings_of(1), job, chosen.value, output))


@app.command("import")
def import_(
    url: Annotated[str, typer.Argument(help="Its address, as in http://127.0.0.1:7979.")],
    key: Annotated[str | None, typer.Option(help="Its API key; by default SPYWEB_API_KEY.")] = None,
) -> None:
    """Bring over the records of a running SpyWeb, so that their items do not alert again."""
    from spyweb.commands.importing import import_records

    settings = settings_of(1)
    import_records(Path.cwd(), settings, url, settings.api_key if key is None else key)


@app.command()
def backup(
    file: Annotated[
        Path, typer.Argument(help="A new file, a folder to make one in, or - for stdout.")
    ] = Path(),
    database_only: Annotated[
        bool, typer.Option("--database-only", help="Write just the SQLite file.")
    ] = False,
) -> None:
    """Copy the database and the project's files into a zip file, also while they are in use."""
    from spyweb.commands.backup import backup

    backup(Path.cwd(), settings_of(1), file, database_only=database_only)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or - for stdin.")],
    force: Annotated[bool, typer.Option("--force", help="Replace what is here.")] = False,
) -> None:
    """Put a backup in place, in the current folder."""
    from spyweb.commands.restore import restore

    restore(Path.cwd(), settings_of(1), file, force=force)


@app.command()
def profile(
    action: ProfileAction,
    job: Annotated[str | None, typer.Argument(help="A job's name or id, or `all`.")] = None,
) -> None:
    """Show, empty or remove the jobs' browser profiles."""
    if job is None and action in (ProfileAction.CLEAR, ProfileAction.DELETE):
        raise typer.BadParameter("name a job, or `all`", param_hint="JOB")
    from spyweb.commands.profile import profile

    raise typer.Exit(profile(Path.cwd(), settings_of(1), action.value, job))
