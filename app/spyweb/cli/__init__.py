"""The `spyweb` command, and how it exits. Each command imports its code only when it is chosen."""

import logging
import sys

import typer

from spyweb.cli import keeping, running, writing
from spyweb.cli.shared import print_version
from spyweb.link import Link, direct
from spyweb_core.errors import SpywebError
from spyweb_core.logs import configure_logging, printable

app = typer.Typer(
    help="Watch pages for new items. Every command works on the project in the current folder.",
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (running, writing, keeping):
    app.add_typer(group.app)
app.command("version")(print_version)
app.command("v", hidden=True)(print_version)


def main(link: Link = direct) -> None:
    configure_logging(logging.INFO)
    try:
        app(prog_name="spyweb", obj=link)
    except SpywebError as error:
        sys.exit(f"Error: {printable(str(error))}")
