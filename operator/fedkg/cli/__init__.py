"""The `fedkg` command. Command modules import their heavy parts inside the command, so help is quick."""

import io
import sys

import typer

from fedkg.cli import completion, consortium, federation, files, learning, simulation
from fedkg.errors import FedkgError
from fedkg.process import tune_process

app = typer.Typer(
    help="Complete knowledge graphs together, without sharing them.",
    epilog="Everything runs on the CPU. To use a GPU, set FEDKG_DEVICE=cuda.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (simulation, learning, completion, files, federation, consortium):
    app.add_typer(group.app)


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except FedkgError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
