"""Write suggestions in the format that a file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.review import UNDECIDED, Decisions, Review, Suggestion
from fedkg.graph.suggestions import delimited_bytes
from fedkg.report.federation import FederationView


def check_export_path(path: Path) -> None:
    """Call before the long work, so that a wrong name does not waste it."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".html") or path.is_dir():
        raise InputError(f"{path}: suggestions are written as .html, .xlsx, .csv or .tsv. Name such a file.")


def export_suggestions(
    path: Path | str,
    suggestions: Sequence[Suggestion] | Review,
    graph: Graph,
    *,
    decisions: Decisions = UNDECIDED,
    school: str = "",
) -> None:
    """A page or a workbook carries the earlier `decisions` on. A page also names its `school`."""
    path, review = Path(path), suggestions if isinstance(suggestions, Review) else Review(suggestions)
    check_export_path(path)
    write_atomically(path, exported(path, review, graph, decisions, school), private=True)


def exported(
    path: Path,
    review: Review,
    graph: Graph,
    decisions: Decisions,
    school: str,
    federation: FederationView | None = None,
) -> bytes:
    match path.suffix.lower():
        case ".html":
            from fedkg.report.page import render_page

            return render_page(review, graph, decisions, school, federation).encode()
        case ".xlsx":
            from fedkg.report.workbook import workbook_bytes

            return workbook_bytes(review.suggestions, graph, decisions)
        case suffix:
            return delimited_bytes(review.suggestions, graph, "excel-tab" if suffix == ".tsv" else "excel")
