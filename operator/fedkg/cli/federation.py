"""Commands for a running federation."""

import typer

app = typer.Typer()
