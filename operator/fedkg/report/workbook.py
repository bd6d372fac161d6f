"""Suggestions as an xlsx workbook."""

import io
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from fedkg.graph.core import Graph
from fedkg.graph.review import Suggestion
from fedkg.graph.suggestions import suggestion_rows

_WIDTHS = {"rank": 8, "relation": 22, "probability": 13, "evidence": 100}
_NAME_WIDTH = 40


def workbook_bytes(suggestions: Sequence[Suggestion], graph: Graph) -> bytes:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("suggestions")
    header, *rows = suggestion_rows(suggestions, graph)
    for column, title in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(str(title), _NAME_WIDTH)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows) + 1}"
    titles = [_cell(sheet, title) for title in header]
    for cell in titles:
        cell.font = Font(bold=True)
    sheet.append(titles)
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _cell(sheet: Any, value: str | float) -> Any:
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        # Left alone, "=1+1" would be stored as a formula, or become one when the cell is edited.
        cell.data_type, cell.number_format = "s", "@"
    elif isinstance(value, float):
        cell.number_format = "0%"
    return cell
