"""The sheets of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.documents.markup import parse_xml, too_deep
from fedkg.graph.tables.sheet_editing import edit_sheet
from fedkg.graph.tables.table import Edits, Row
from fedkg.graph.text import clean, fold

_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_DIGITS_FORMAT = re.compile(r"0+(?:\.(0+))?")
_SHEET_ROWS = 1 << 20
_SHEET_COLUMNS = 1 << 14
_ROW_DEPTH = 3


class Sheet:
    format = "xlsx"
    can_be_ragged = False

    def __init__(self, path: Path, title: str, part: str, cells: dict[int, list[str]]) -> None:
        self.path, self.name, self.place = path, title, f"{path}, sheet {title}"
        self._part, self._cells = part, cells

    def rows(self) -> Iterator[Row]:
        return iter(self._cells.items())

    def text(self, cell: str) -> str:
        return clean(cell)

    def edit(self, content: bytes, edits: Edits) -> bytes:
        return edit_sheet(self.path, content, self._part, edits)


def open_sheets(path: Path, wanted: str | None) -> list[Sheet]:
    """The sheet named `wanted`, or else all that are visible."""
    content = io.BytesIO(limits.read_bytes(path, limits.DOCUMENT_BYTES))
    try:
        with zipfile.ZipFile(content) as archive, warnings.catch_warnings(action="ignore"):
            _require_modest(path, archive)
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            return [_load(path, sheet, archive) for sheet in _choose(path, book.worksheets, wanted)]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{path}: not a readable workbook. Save it again as .xlsx, without a password.\n{error}"
        ) from error


def _require_modest(path: Path, archive: zipfile.ZipFile) -> None:
    unpacked = sum(part.file_size for part in archive.infolist())
    limits.require_size(path, unpacked, limits.UNPACKED_BYTES)
    if unpacked > max(limits.MEGABYTE, limits.COMPRESSION_RATIO * path.stat().st_size):
        raise InputError(
            f"{path}: unpacks to more than {limits.COMPRESSION_RATIO} times its size, which is the limit. "
            "Save the sheet as CSV."
        )
    for name in archive.namelist():
        if name.endswith((".xml", ".rels")):
            parse_xml(path, archive.read(name), _Shape(path))


class _Shape:
    """Refuses XML that is deeper or wider than a workbook's, before openpyxl builds it in memory."""

    def __init__(self, path: Path) -> None:
        self._path, self._children = path, [0]

    def start(self, tag: str, attributes: object) -> None:
        self._children[-1] += 1
        if len(self._children) > limits.NESTING:
            raise too_deep(self._path)
        if self._children[-1] > _SHEET_COLUMNS and tag.endswith("}c") and len(self._children) > _ROW_DEPTH:
            limits.require_count(self._path, self._children[-1], _SHEET_COLUMNS, "cells in a row")
        self._children.append(0)

    def end(self, tag: str) -> None:
        self._children.pop()

    def close(self) -> None:
        """lxml calls this at the end."""


def _choose(path: Path, sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if chosen := [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]:
        return chosen
    titles = ", ".join(sheet.title for sheet in sheets)
    raise InputError(f"{path}: no sheet {wanted}. Correct it.\nIt has: {titles}")


def _load(path: Path, sheet: Any, archive: zipfile.ZipFile) -> Sheet:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    cells: dict[int, list[str]] = {}
    count = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        count += len(row)
        limits.require_count(path, number, _SHEET_ROWS, "rows in a sheet")
        limits.require_count(path, count, limits.SHEET_CELLS, "cells in a sheet")
        if any(cell.value is not None for cell in row):
            cells[number] = [_shown(cell) for cell in row]
    part: str = sheet._worksheet_path
    for merged in _MERGED_RANGE.findall(archive.read(part)):
        column, top, _, bottom = range_boundaries(merged.decode())
        count += (bottom - top) * column
        limits.require_count(path, count, limits.SHEET_CELLS, "cells in a sheet")
        _fill_down(cells, column - 1, top, bottom)
    return Sheet(path, sheet.title, part, cells)


def _fill_down(cells: dict[int, list[str]], column: int, top: int, bottom: int) -> None:
    """A cell merged over several rows speaks for each of them."""
    for text in cells.get(top, [])[column : column + 1]:
        for row in filter(None, map(cells.get, range(top + 1, bottom + 1))):
            row += [""] * (column + 1 - len(row))
            row[column] = text


def _shown(cell: Any) -> str:
    """The cell as the spreadsheet shows it, so that 6.10 and 007 keep their zeros."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if cell.data_type != "n":
        return str(value)
    if digits := _DIGITS_FORMAT.fullmatch(cell.number_format):
        return f"{value:0{len(digits[0])}.{len(digits[1] or '')}f}"
    return f"{value:.15g}" if isinstance(value, float) else str(value)
