"""Commands for one graph and its model."""

import typer

app = typer.Typer()
