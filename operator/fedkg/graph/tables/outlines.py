"""Outlines with a column for each tier: filled in, or staggered with one name in a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.keys import Key
from fedkg.graph.tables.table import Row
from fedkg.graph.trees import Branch, add_tree


@dataclass(frozen=True)
class Outline(Key):
    """A row's item is its deepest name. Empty cells to the left of a name repeat the row above."""

    id: int | None = None

    def items(
        self, header: Header, rows: list[Row], label: Sequence[int], reading: Reading
    ) -> Iterator[tuple[str, Row]]:
        placed: list[tuple[Branch, Row]] = []
        above: list[str] = []
        for number, cells in rows:
            names = [header.table.text(cells[column]) for column in self.columns]
            if not any(names):
                reading.skip(number, "it names nothing in the outline")
                continue
            first = next(tier for tier, name in enumerate(names) if name)
            above = (above + [""] * first)[:first] + names[first:]
            placed.append((tuple(filter(None, above)), (number, cells)))
        ids = (
            {} if self.id is None else {branch: header.table.text(row[1][self.id]) for branch, row in placed}
        )
        entities = add_tree(
            reading, [branch for branch, _ in placed], {at: id_ for at, id_ in ids.items() if id_}
        )
        return ((entities[branch], row) for branch, row in placed)
