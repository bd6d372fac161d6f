"""Commands on graph files."""

from pathlib import Path
from typing import Annotated

import typer

from fedkg.atomic import write_atomically
from fedkg.cli.mapping import with_read_options
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph

app = typer.Typer()


@app.command()
@with_read_options
def convert(graph: Path, out: Annotated[Path, typer.Option()], *, options: ReadOptions) -> None:
    """Write the triples as read, in three tab-separated columns."""
    triples = read_graph(graph, options).triples
    write_atomically(out, "".join("\t".join(triple) + "\n" for triple in triples).encode())
