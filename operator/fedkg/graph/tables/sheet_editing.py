"""Change cells in a sheet's own XML: saving through openpyxl would drop charts and formulas' results."""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from pathlib import Path

from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from fedkg.graph.documents.markup import Element, add_child, parse_xml, xml_bytes
from fedkg.graph.tables.table import Edits


def edit_sheet(path: Path, content: bytes, part: str, edits: Edits) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        changed = {name: parse_xml(path, old.read(name)) for name in [part, *_table_parts(path, old, part)]}
        _set_rows(next(changed[part].iter("{*}sheetData")), edits)
        for root in changed.values():
            for element in root.iter("{*}dimension", "{*}table", "{*}autoFilter"):
                _stretch(element, edits)
        for entry in old.infolist():
            name = entry.filename
            new.writestr(entry, xml_bytes(changed[name]) if name in changed else old.read(name))
    return result.getvalue()


def _table_parts(path: Path, archive: zipfile.ZipFile, part: str) -> list[str]:
    folder, name = posixpath.split(part)
    relationships = f"{folder}/_rels/{name}.rels"
    if relationships not in archive.namelist():
        return []
    return [
        posixpath.normpath(posixpath.join(folder, relationship.get("Target", ""))).lstrip("/")
        for relationship in parse_xml(path, archive.read(relationships))
        if relationship.get("Type", "").endswith("/table")
    ]


def _stretch(element: Element, edits: Edits) -> None:
    """Let a range take in the rows added right below it."""
    if reference := element.get("ref"):
        cells = CellRange(reference)
        while cells.max_row + 1 in edits:
            cells.expand(down=1)
        element.set("ref", cells.coord)


def _set_rows(data: Element, edits: Edits) -> None:
    rows, number = {}, 0
    for row in data.iterfind("{*}row"):
        number = int(row.get("r", number + 1))
        row.set("r", str(number))
        rows[number] = row
    for number in sorted(edits):
        if number not in rows:
            rows[number] = add_child(data, "row", r=str(number))
        _set_cells(rows[number], edits[number], rows.get(number - 1))
    data[:] = [rows[number] for number in sorted(rows)]


def _set_cells(row: Element, texts: Mapping[int, str], above: Element | None) -> None:
    cells = _cells(row)
    models = {**(_cells(above) if above is not None else {}), **cells}
    for column, text in texts.items():
        cell = add_child(row, "c", r=f"{get_column_letter(column + 1)}{row.get('r')}", t="inlineStr")
        if column in models and (style := models[column].get("s")):
            cell.set("s", style)
        add_child(add_child(cell, "is"), "t").text = text
        cells[column] = cell
    row[:] = [cells[column] for column in sorted(cells)]
    row.attrib.pop("spans", "")


def _cells(row: Element) -> dict[int, Element]:
    cells, column = {}, -1
    for cell in row.iterfind("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) - 1 if letters else column + 1
        cells[column] = cell
    return cells
