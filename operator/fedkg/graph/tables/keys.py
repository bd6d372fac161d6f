"""What makes a row an item: an id in one column or two."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.table import Row
from fedkg.graph.text import caption

MOST_MERGED = 0.2
"""Of a catalogue's codes, a few have several titles: special topics, or a course that was renamed."""
_NO_ID = re.compile(r"n/a|tb[ad]|[-–—?]+|无|待定", re.IGNORECASE)
_TOTALS = {"total", "totals", "grand total", "sum", "合计", "总计"}


@dataclass(frozen=True)
class Key:
    columns: tuple[int, ...]
    """The id, or the subject or course within which it counts and then the id."""
    joint: str = " "
    space: str = ""
    """Put before each id, where tables number their items separately."""

    def spelling(self, header: Header, cells: list[str]) -> str:
        """The id as the file writes it."""
        parts = [header.table.text(cells[column]) for column in self.columns]
        return self.joint.join(filter(None, parts)) if parts[-1] else ""

    def items(
        self, header: Header, rows: list[Row], label: Sequence[int], reading: Reading
    ) -> Iterator[tuple[str, Row]]:
        """List the rows' items in `reading`, and pair each row with its entity."""
        if rows and self.spelling(header, rows[-1][1]).casefold() in _TOTALS and self._has_no_words(rows[-1]):
            reading.skip(rows.pop()[0], "a row of totals")
        text = header.table.text
        for number, cells in rows:
            name = self.spelling(header, cells)
            shown = " ".join(filter(None, (text(caption(cells[column])) for column in label)))
            if name and shown and _NO_ID.fullmatch(name):
                name = shown
            if name:
                reading.add_item(number, self.space + name, shown)
                yield self.space + name, (number, cells)
            else:
                reading.skip(number, f"its {header.title(self.columns[-1])} is empty")

    def _has_no_words(self, row: Row) -> bool:
        others = (cell for column, cell in enumerate(row[1]) if column not in self.columns)
        return not any(re.search(r"[^\W\d]", cell) for cell in others)


def merged_share(ids: Sequence[object], names: Sequence[str]) -> float:
    """The share of ids that stand for more than one name."""
    meanings = defaultdict(set)
    for id_, name in zip(ids, names, strict=True):
        if id_ and name:
            meanings[id_].add(name.casefold())
    return sum(len(each) > 1 for each in meanings.values()) / max(1, len(meanings))
