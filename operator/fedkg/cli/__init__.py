"""The `fedkg` command. Command modules import their heavy parts inside the command, so help is quick."""

import sys

import typer

from fedkg.cli import federation, files, learning, simulation
from fedkg.errors import FedkgError

app = typer.Typer(
    help="Complete knowledge graphs together, without sharing them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (simulation, learning, files, federation):
    app.add_typer(group.app)


def main() -> None:
    try:
        app()
    except FedkgError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
