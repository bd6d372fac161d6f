"""Commands that run a whole federation on this machine."""

import typer

app = typer.Typer()
