"""The graph, the model and the output file that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedkg.cli.console import messages
from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.options import ReadOptions

if TYPE_CHECKING:
    from fedkg.model.file import Model


ModelPath = Annotated[Path, typer.Option("--model", help="A model file from `train` or `simulate`.")]


def read_noted(path: Path, options: ReadOptions) -> Graph:
    from fedkg.graph.read import read_graph

    graph = read_graph(path, options)
    for note in graph.notes:
        messages.print(note)
    return graph


def load_model(path: Path) -> "Model":
    from fedkg.model.file import Model

    return Model.load(path)


def check_output(out: Path, graph: Path) -> None:
    if out.is_dir():
        raise InputError(f"{out}: is a folder. Give --out a file name.")
    if out.resolve() == graph.resolve():
        raise InputError(f"{out}: is the graph itself. Choose another --out.")
