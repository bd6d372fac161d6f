"""The `fedkg` command. Command modules import their heavy parts inside the command, so help is quick."""

import ctypes
import io
import platform
import sys

import typer

from fedkg.cli import completion, consortium, federation, files, learning, simulation
from fedkg.errors import FedkgError

app = typer.Typer(
    help="Complete knowledge graphs together, without sharing them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (simulation, learning, completion, files, federation, consortium):
    app.add_typer(group.app)


def _keep_freed_memory() -> None:
    """glibc hands each training step's tensors back to the kernel; faulting them in again costs a quarter."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def main() -> None:
    _keep_freed_memory()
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
