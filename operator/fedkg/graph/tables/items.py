"""Tables with one item in each row, and its links in columns."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fedkg.graph import limits
from fedkg.graph.core import Triple
from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.lists import extend_list, list_separator, most_names, split_list
from fedkg.graph.tables.table import Row, filled, last_row
from fedkg.graph.text import caption

_TOTALS = {"total", "totals", "grand total", "sum", "合计", "总计"}


@dataclass(frozen=True)
class LinkColumn:
    column: int
    relation: str
    inward: bool = False
    """The link runs from the listed name to the row's item."""
    kind: str = ""
    """What the column lists, such as "chapter", if not other items of the table."""
    tally: int | None = None
    """The column that counts these links, where each has a column of its own."""


class Catalogue:
    """The items by what a cell may call them: an id, or a label that no other has, in any letter case."""

    def __init__(self, items: dict[str, str], id_space: str) -> None:
        ids = {item.removeprefix(id_space): item for item in items}
        # pandas writes 7 as 7.0 in a column with gaps.
        self._whole_numbers = all(re.fullmatch(r"\d+(\.0)?", name) for name in ids)
        loose = [(self._loose(name), item) for name, item in ids.items()]
        loose += [(self._loose(label), item) for item, label in items.items() if label]
        uses = Counter(name for name, _ in set(loose))
        self._exact, self._items = ids, {name: item for name, item in loose if uses[name] == 1}
        self.numbered = any(map(_is_number, ids))

    def __contains__(self, name: object) -> bool:
        return self.find(str(name)) is not None

    def find(self, name: str) -> str | None:
        return self._exact.get(name) or self._items.get(self._loose(name))

    def _loose(self, name: str) -> str:
        plain = unicodedata.normalize("NFKC", name).casefold()
        return plain.removesuffix(".0") if self._whole_numbers else plain


@dataclass(frozen=True)
class ItemTable:
    header: Header
    id: int
    label: tuple[int, ...]
    links: tuple[LinkColumn, ...]
    layout: str = "one item per row"
    select: Callable[[Iterable[Row], Reading], Iterator[Row]] = lambda rows, _: iter(rows)
    remark: str = ""
    facts: dict[str, int] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return self.header.table.path

    def read(self) -> Reading:
        reading, rows = self._read_items()
        space = self.header.id_space(self.id)
        known = Catalogue(reading.items, space)
        entries = sum(most_names(cells[link.column]) for link in self.links for _, (_, cells) in rows)
        limits.require_count(reading.place, entries, limits.LINKS, "links")
        for link in self.links:
            listed = [(item, name) for item, (_, cells) in rows for name in self._split(link, cells, known)]
            # Question 7 is not item 7: where both are bare numbers, the kind tells them apart.
            clash = link.kind and known.numbered and any(_is_number(name) for _, name in listed)
            for item, name in listed:
                if link.kind:
                    other = f"{link.kind} {name}" if clash and _is_number(name) else name
                else:
                    other = known.find(name) or space + name
                head, tail = (other, item) if link.inward else (item, other)
                reading.links.append((head, link.relation, tail))
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        reading, rows = self._read_items()
        space, next_row = self.header.id_space(self.id), last_row(self.header.table) + 1
        known, homes = Catalogue(reading.items, space), dict(reversed(rows))
        separators = {
            link: list_separator(
                cells[link.column] for _, (_, cells) in rows if cells[link.column] not in known
            )
            for link in self.links
            if link.tally is None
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
            text = self._spell(link, other, reading, known).removeprefix(space)
            if self._split(link, cells, known):
                text = extend_list(cells[link.column], text, separators.get(link) or ";")
            cells[link.column] = edits[number][link.column] = text
            if link.tally is not None and (count := cells[link.tally].strip() or "0").isdecimal():
                cells[link.tally] = edits[number][link.tally] = str(int(count) + 1)
        return self.header.table.edit(content, edits)

    def _read_items(self) -> tuple[Reading, list[tuple[str, Row]]]:
        header, text = self.header, self.header.table.text
        columns = ", ".join(header.title(link.column) for link in self.links) or "none"
        layout = f"{self.layout} (id: {header.title(self.id)}; links: {columns})"
        reading = Reading(header.table.place, f"{header.table.format}; {layout}")
        reading.remarks += filter(None, [self.remark])
        body = [row for row in self.select(header.body(reading, least=1), reading) if filled(row[1])]
        if body and text(body[-1][1][self.id]).casefold() in _TOTALS and _only_figures(body[-1][1], self.id):
            reading.skip(body.pop()[0], "a row of totals")
        space, rows = header.id_space(self.id), []
        for number, cells in body:
            if item := text(cells[self.id]):
                label = " ".join(filter(None, (text(caption(cells[column])) for column in self.label)))
                reading.add_item(number, space + item, label)
                reading.describe(number, space + item, **{fact: cells[at] for fact, at in self.facts.items()})
                rows.append((space + item, (number, list(cells))))
            else:
                reading.skip(number, f"its {header.title(self.id)} is empty")
        return reading, rows

    def _split(self, link: LinkColumn, cells: list[str], known: Catalogue) -> list[str]:
        cell, text = cells[link.column], self.header.table.text
        if not cell:
            return []
        lines = [text(cell)] if text(cell) in known else map(text, cell.splitlines())
        wordy = bool(link.kind) or link.tally is not None
        return [name for line in lines for name in split_list(line, known, commas_may_be_text=wordy)]

    def _spell(self, link: LinkColumn, entity: str, reading: Reading, known: Catalogue) -> str:
        """The entity as this column writes others: by number, id or label."""
        if link.kind:
            number = entity.removeprefix(f"{link.kind} ")
            return number if _is_number(number) else entity
        values, label = self.header.values(link.column), reading.items.get(entity, "")
        by_label = any(reading.items.get(known.find(value) or "") == value for value in values)
        return label if by_label and known.find(label) == entity else entity


def _is_number(name: str) -> bool:
    return name.replace(".", "").isdecimal()


def _only_figures(cells: list[str], but: int) -> bool:
    return not any(character.isalpha() for at, cell in enumerate(cells) if at != but for character in cell)
