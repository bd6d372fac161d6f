"""Suggestions as an xlsx workbook, with a column in which to decide."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from fedkg.graph.core import Graph
from fedkg.graph.review import CHOICES, Decisions, Suggestion
from fedkg.graph.suggestions import Cells, suggestion_rows

_WIDTHS = {"rank": 8, "relation": 22, "probability": 13, "head_id": 16, "tail_id": 16, "decision": 14}
_NAME_WIDTH = 40


def workbook_bytes(suggestions: Sequence[Suggestion], graph: Graph, decisions: Decisions) -> bytes:
    """Earlier decisions get a sheet of their own, so that the newest workbook holds them all."""
    book = Workbook(write_only=True)
    header, *rows = suggestion_rows(suggestions, graph)
    _add_sheet(book, "suggestions", [*header, "decision"], rows, CHOICES[:2])
    header, *rows = _decided_rows(decisions, graph)
    if rows:
        _add_sheet(book, "decided earlier", header, rows, CHOICES)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _decided_rows(decisions: Decisions, graph: Graph) -> Iterator[Cells]:
    yield ["head", "relation", "tail", *(["head_id", "tail_id"] if graph.labels else []), "decision"]
    for (head, relation, tail), decision, *_ in decisions.as_records(graph):
        if decision != "undecided":
            ids = [head, tail] if graph.labels else []
            yield [graph.label(head), relation, graph.label(tail), *ids, decision]


def _add_sheet(book: Workbook, name: str, header: Cells, rows: list[Cells], choices: Sequence[str]) -> None:
    sheet = book.create_sheet(name)
    for column, title in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(str(title), _NAME_WIDTH)
    last, bottom = get_column_letter(len(header)), len(rows) + 1
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{last}{bottom}"
    menu = f'"{",".join(choices)}"'
    sheet.data_validations.append(DataValidation("list", menu, sqref=f"{last}2:{last}{bottom + 1}"))
    titles = [_cell(sheet, title) for title in header]
    for cell in titles:
        cell.font = Font(bold=True)
    sheet.append(titles)
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])


def _cell(sheet: Any, value: str | float) -> Any:
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        # Left alone, "=1+1" would be stored as a formula, or become one when the cell is edited.
        cell.data_type, cell.number_format = "s", "@"
    elif isinstance(value, float):
        cell.number_format = "0%"
    return cell
