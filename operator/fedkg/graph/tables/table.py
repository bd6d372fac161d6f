"""Rows of text, wherever they are stored."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

Row = tuple[int, list[str]]
"""The number that a spreadsheet shows beside a row, and its cells."""

Edits = Mapping[int, Mapping[int, str]]
"""New text by row number and column index. Numbers past the last row add rows."""


class Table(Protocol):
    path: Path
    name: str
    """The file's stem, or the sheet's title."""
    place: str
    """How messages refer to it."""
    format: str
    can_be_ragged: bool

    def rows(self) -> Iterator[Row]: ...

    def text(self, cell: str) -> str:
        """The name that a cell holds."""

    def edit(self, content: bytes, edits: Edits) -> bytes: ...


def filled(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.strip()]


def last_row(table: Table) -> int:
    return max(number for number, cells in table.rows() if filled(cells))
