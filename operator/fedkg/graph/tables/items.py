"""Tables with one item in each row, and its links in columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fedkg.graph import limits
from fedkg.graph.core import Triple
from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.lists import split_list
from fedkg.graph.tables.table import Row, filled, last_row
from fedkg.graph.text import caption, clean


@dataclass(frozen=True)
class LinkColumn:
    column: int
    relation: str
    inward: bool = False
    """The link runs from the listed name to the row's item."""
    kind: str = ""
    """What the column lists, such as "chapter", if not other items of the table."""
    tally: int | None = None
    """The column that counts these links."""


@dataclass(frozen=True)
class ItemTable:
    header: Header
    id: int
    label: tuple[int, ...]
    links: tuple[LinkColumn, ...]
    layout: str = "one item per row"
    select: Callable[[Iterable[Row], Reading], Iterator[Row]] = lambda rows, _: iter(rows)
    remark: str = ""

    @property
    def path(self) -> Path:
        return self.header.table.path

    def read(self) -> Reading:
        reading, rows = self._read_items()
        space = self.header.id_space(self.id)
        known = self._spellings(reading)
        for link in self.links:
            lists = [(item, self._split(link, cells, known)) for item, (_, cells) in rows]
            prefix = self._prefix(link, lists, known)
            for item, names in lists:
                for name in names:
                    other = prefix + name if link.kind else known.get(name, space + name)
                    head, tail = (other, item) if link.inward else (item, other)
                    reading.links.append((head, link.relation, tail))
                limits.require_count(reading.place, len(reading.links), limits.LINKS, "links")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        reading, rows = self._read_items()
        known, homes = self._spellings(reading), dict(reversed(rows))
        space, next_row = self.header.id_space(self.id), last_row(self.header.table) + 1
        separators = {
            link.column: _separator(cells[link.column] for _, (_, cells) in rows) for link in self.links
        }
        # A table that repeats its items keeps one link in a row.
        one_per_row = len(homes) < len(rows) and not any(separators.values())
        edits: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for head, relation, tail in links:
            columns = [link for link in self.links if link.relation == relation]
            item, other = (tail, head) if columns[0].inward else (head, tail)
            if item not in homes or one_per_row:
                homes[item] = next_row, [""] * len(self.header.cells)
                edits[next_row][self.id] = item.removeprefix(space)
                next_row += 1
            number, cells = homes[item]
            link = next((link for link in columns if not self._split(link, cells, known)), columns[-1])
            name = self._spell(link, other, reading, known).removeprefix(space)
            if self._split(link, cells, known):
                name = _extend(cells[link.column].strip(), name, separators[link.column] or ";")
            cells[link.column] = edits[number][link.column] = name
            if link.tally is not None and (count := cells[link.tally].strip() or "0").isdecimal():
                cells[link.tally] = edits[number][link.tally] = str(int(count) + 1)
        return self.header.table.edit(content, edits)

    def _read_items(self) -> tuple[Reading, list[tuple[str, Row]]]:
        header, text = self.header, self.header.table.text
        columns = ", ".join(header.title(link.column) for link in self.links) or "none"
        layout = f"{self.layout} (id: {header.title(self.id)}; links: {columns})"
        reading = Reading(header.table.place, f"{header.table.format}; {layout}")
        reading.remarks += filter(None, [self.remark])
        space, rows = header.id_space(self.id), []
        for number, cells in self.select(header.body(reading, least=1), reading):
            if item := text(cells[self.id]):
                label = " ".join(filter(None, (text(caption(cells[column])) for column in self.label)))
                reading.add_item(number, space + item, label)
                rows.append((space + item, (number, list(cells))))
            elif filled(cells):
                reading.skip(number, f"its {header.title(self.id)} is empty")
        return reading, rows

    def _spellings(self, reading: Reading) -> dict[str, str]:
        """A cell may name an item by its id, or by a label that no other has."""
        uses, space = Counter(reading.items.values()), self.header.id_space(self.id)
        labels = {label: item for item, label in reading.items.items() if label and uses[label] == 1}
        return labels | {item.removeprefix(space): item for item in reading.items}

    def _split(self, link: LinkColumn, cells: list[str], known: dict[str, str]) -> list[str]:
        cell, text = cells[link.column], self.header.table.text
        if not cell:
            return []
        lines = [text(cell)] if text(cell) in known else map(text, cell.splitlines())
        return [
            name for line in lines for name in split_list(line, known, commas_may_be_text=bool(link.kind))
        ]

    def _prefix(self, link: LinkColumn, lists: list[tuple[str, list[str]]], known: dict[str, str]) -> str:
        """Question 7 is not item 7: where both are bare numbers, the kind tells them apart."""
        numbered = all(map(_is_number, (name for _, names in lists for name in names)))
        return f"{link.kind} " if link.kind and numbered and any(map(_is_number, known)) else ""

    def _spell(self, link: LinkColumn, entity: str, reading: Reading, known: dict[str, str]) -> str:
        """The entity as this column writes others: by number, id or label."""
        if link.kind:
            number = entity.removeprefix(f"{link.kind} ")
            return number if _is_number(number) else entity
        by_label = any(known.get(value, value) != value for value in self.header.values(link.column))
        label = reading.items.get(entity, "")
        return label if by_label and known.get(label) == entity else entity


def _is_number(name: str) -> bool:
    return name.replace(".", "").isdecimal()


def _separator(cells: Iterable[str]) -> str | None:
    found = Counter(mark for cell in cells for mark in re.findall(r"[;；|,，、] ?", clean(cell)))
    return found.most_common(1)[0][0] if found else None


def _extend(cell: str, name: str, separator: str) -> str:
    if cell.startswith("[") and cell.endswith("]"):
        quote = cell[1] if cell[1] in "'\"" else ""
        return f"{cell[:-1]}, {quote}{name}{quote}]"
    return cell + separator + name
