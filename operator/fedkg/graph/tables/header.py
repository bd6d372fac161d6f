"""A row taken as a header, and the words by which its columns are known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fedkg.errors import InputError
from fedkg.graph.reading import Reading
from fedkg.graph.tables.table import Row, Table, filled
from fedkg.graph.text import clean, fold

_NEO4J_ID = re.compile(r"[^:]*:((?:start_|end_)?id)(?:\((.*)\))?(?:\{.*\})?", re.IGNORECASE)
_NEO4J_TYPE = re.compile(r"(?<=.):(string|int|long|float|double|boolean)(\[\])?$", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """With no header, `number` is that of the last row above the data and `cells` are empty."""

    table: Table
    number: int
    cells: list[str]
    sample: Sequence[Row]
    """The first rows below."""

    @cached_property
    def names(self) -> list[str]:
        return [_NEO4J_TYPE.sub("", clean(cell)) for cell in self.cells]

    @cached_property
    def keys(self) -> list[str]:
        """The names without case, spacing or remarks in brackets. Neo4j's keep their colon."""
        return [
            f":{fold(neo4j[1])}" if (neo4j := _NEO4J_ID.fullmatch(name)) else _key(name)
            for name in self.names
        ]

    @cached_property
    def stands_apart(self) -> bool:
        """A row of data shares its relation, at least, with the rows below. A header does not."""
        columns = filled(self.cells)
        repeated = sum(map(self.recurs, columns))
        return not repeated or len(columns) - repeated > 2

    def recurs(self, column: int) -> bool:
        return self.names[column] in self.values(column)

    def find(self, *patterns: str) -> int | None:
        """The first column to match the first pattern that any matches."""
        for pattern in patterns:
            for column, key in enumerate(self.keys):
                if re.fullmatch(pattern, key):
                    return column
        return None

    def column(self, reference: str) -> int | None:
        """The column that a mapping names."""
        folded = [fold(name) for name in self.names]
        for names, wanted in ((self.names, reference), (folded, fold(reference))):
            if wanted in names:
                return names.index(wanted)
        if reference.isdecimal() and 1 <= int(reference) <= len(self.cells):
            return int(reference) - 1
        return None

    def choose(self, reference: str | None, *patterns: str) -> int | None:
        return self.column(reference) if reference else self.find(*patterns)

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def values(self, column: int) -> list[str]:
        return [text for _, cells in self.sample if column < len(cells) and (text := clean(cells[column]))]

    def id_space(self, column: int) -> str:
        """What to put before a column's ids: Neo4j lets each kind of node number its own."""
        neo4j = _NEO4J_ID.fullmatch(self.names[column])
        return f"{neo4j[2]}:" if neo4j and neo4j[2] else ""

    def body(self, reading: Reading, least: int) -> Iterator[Row]:
        """The rows below, as wide as the header. One with under `least` cells, or too many, is refused."""
        width = len(self.cells)
        for row in self.table.rows():
            number, cells = row
            if number > self.number and len(cells) == width and cells != self.cells:
                yield row
            elif not (used := filled(cells)) or (number == self.number and any(self.cells)):
                continue
            elif number <= self.number:
                reading.skip(number, "above the table")
            elif cells == self.cells:
                reading.skip(number, "the header again")
            elif cells[0].startswith("#") and len(cells) < max(least, 2):
                reading.skip(number, "a comment")
            elif self.table.can_be_ragged and (len(cells) < least or used[-1] >= width):
                raise self.ragged(number, len(cells))
            else:
                yield number, (cells + [""] * width)[:width]

    def ragged(self, number: int, count: int) -> InputError:
        cure = (
            "Fill in the row, or delete it"
            if count < len(self.cells)
            else "Put quotation marks around a name that holds the separator, or remove the extra cells"
        )
        return InputError(
            f"{self.table.place}, row {number}: {count} {'cell' if count == 1 else 'cells'} "
            f"where the table has {len(self.cells)} columns. {cure}."
        )


def _key(name: str) -> str:
    return re.sub(r"\(.*\)$|[#*.]|:$", "", fold(name))
