"""Write suggestions in the format that a file's name asks for."""

from collections.abc import Collection, Sequence
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import Suggestion
from fedkg.graph.suggestions import write_suggestions
from fedkg.report.federation import FederationView


def check_export_path(path: Path) -> None:
    """Call before the long work, so that a wrong name does not waste it."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".html") or path.is_dir():
        raise InputError(f"{path}: suggestions are written as .html, .xlsx, .csv or .tsv. Name such a file.")


def export_suggestions(
    path: Path,
    suggestions: Sequence[Suggestion],
    graph: Graph,
    federation: FederationView | None = None,
    rejected: Collection[Triple] = (),
) -> None:
    """Only the page shows `federation`. It also keeps the links `rejected` earlier in what it saves."""
    check_export_path(path)
    match path.suffix.lower():
        case ".html":
            from fedkg.report.page import render_page

            write_atomically(path, render_page(suggestions, graph, federation, rejected).encode())
        case ".xlsx":
            from fedkg.report.workbook import workbook_bytes

            write_atomically(path, workbook_bytes(suggestions, graph))
        case _:
            write_suggestions(path, suggestions, graph)
