"""Rows of text, wherever they are stored."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from fedkg.graph.reading import Reading

_TRUE = {"1", "1.0", "true", "yes", "y", "是"}
_FALSE = {"0", "0.0", "false", "no", "n", "否"}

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


def is_flag(values: Iterable[str]) -> bool:
    distinct = {value.casefold() for value in values}
    return bool(distinct) and distinct <= _TRUE | _FALSE


def says_yes(flag: str) -> bool:
    return flag.casefold() in _TRUE


def is_true(row: Row, column: int, reading: Reading) -> bool:
    """Whether the row's flag says that it is a link. If not, it is counted as skipped."""
    flag = row[1][column].strip().casefold()
    if flag not in _TRUE:
        known = flag in _FALSE or not flag
        reading.skip(row[0], "marked as no link" if known else "its mark is neither 0 nor 1")
    return flag in _TRUE
