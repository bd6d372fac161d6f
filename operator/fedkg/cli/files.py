"""Commands on graph files."""

import typer

app = typer.Typer()
