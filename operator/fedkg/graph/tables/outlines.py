"""Outlines with a column for each tier: filled in, or staggered with one name in a row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.keys import Key
from fedkg.graph.tables.table import Row, filled
from fedkg.graph.trees import Branch, add_tree


@dataclass(frozen=True)
class Outline(Key):
    """A row's item is its deepest name. Empty cells to the left of a name repeat the row above."""

    id: int | None = None

    def branches(self, header: Header, rows: Iterable[list[str]]) -> Iterator[Branch]:
        """One for each row, and empty where it names nothing."""
        above: list[str] = []
        for cells in rows:
            names = [header.table.text(cells[column]) for column in self.columns]
            if named := filled(names):
                above = (above + [""] * named[0])[: named[0]] + names[named[0] :]
            yield tuple(filter(None, above)) if named else ()

    def items(
        self, header: Header, rows: list[Row], label: Sequence[int], reading: Reading
    ) -> Iterator[tuple[str, Row]]:
        placed: list[tuple[Branch, Row]] = []
        for branch, row in zip(self.branches(header, (cells for _, cells in rows)), rows, strict=True):
            if branch:
                placed.append((branch, row))
            else:
                reading.skip(row[0], "it names nothing in the outline")
        ids = (
            {} if self.id is None else {branch: header.table.text(row[1][self.id]) for branch, row in placed}
        )
        entities = add_tree(
            reading, [branch for branch, _ in placed], {at: id_ for at, id_ in ids.items() if id_}
        )
        return ((entities[branch], row) for branch, row in placed)
