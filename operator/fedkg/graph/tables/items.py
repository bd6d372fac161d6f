"""Tables with one item in each row, and its links in columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fedkg.graph import limits
from fedkg.graph.core import Triple
from fedkg.graph.reading import NoPlace, Reading
from fedkg.graph.tables.catalogue import Catalogue, Kind, Mention, clauses, is_prose
from fedkg.graph.tables.codes import subject_of
from fedkg.graph.tables.facts import Facts
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.keys import Key
from fedkg.graph.tables.lists import extend_list, is_nothing, list_separator, most_names, split_unlisted
from fedkg.graph.tables.outlines import Outline
from fedkg.graph.tables.table import Row, filled, is_true, last_row
from fedkg.graph.text import caption, clean

PREREQUISITE, COREQUISITE = "prerequisite_of", "corequisite_of"
_Rows = list[tuple[str, Row]]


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
    by: Key | None = None
    """A second code, by which the cells name the items."""
    scope: int | None = None
    """The column of the subject or course within which the cell's number counts."""
    label: int | None = None
    role: int | None = None
    """The column that says which kind of requisite the row gives."""
    open: bool = False
    """Names that the table does not list are entities too."""
    single: bool = False
    """No cell is a list."""
    marked: bool = False
    """The cells are descriptions, some of which say "Prerequisites:"."""

    def mentions(self, cells: list[str], known: Catalogue, scope: str) -> Iterator[tuple[str, Mention]]:
        """What one row's cell refers to, each with its relation."""
        cell = cells[self.column]
        scope = scope if self.scope is None else cells[self.scope].strip()
        if self.role is not None:
            cell = f"{cells[self.role]}: {cell}"
        parts: Iterable[tuple[str, str]] = [("", cell)]
        if self.inward and not known.find(cell) and not is_nothing(cell):
            parts = clauses(cell, marked_only=self.marked)
        for role, text in parts:
            if role == "other":
                yield from [] if self.marked else [("", Mention(text, Kind.PROSE))]
                continue
            text = text.strip(" :：")
            found = known.mentions(text, scope) if text else []
            if self.single and known.named and len(found) > 1 and not is_prose(text):
                found = [Mention(text, Kind.NAME)]
            relation = {"before": PREREQUISITE, "beside": COREQUISITE}.get(role, self.relation)
            yield from ((relation, mention) for mention in found)


def scope_of(key: Key, cells: list[str]) -> str:
    """The subject or course of a row, within which a bare number in its cells counts."""
    if isinstance(key, Outline):
        return ""
    first = cells[key.columns[0]].strip()
    return first if len(key.columns) == 2 else subject_of(first)


@dataclass(frozen=True)
class ItemTable:
    header: Header
    key: Key
    label: tuple[int, ...]
    links: tuple[LinkColumn, ...]
    facts: Facts = field(default_factory=Facts)
    layout: str = "one item per row"
    select: Callable[[Iterable[Row], Reading], Iterator[Row]] = lambda rows, _: iter(rows)
    only: int | None = None
    remarks: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return self.header.table.path

    @property
    def is_outline(self) -> bool:
        return isinstance(self.key, Outline)

    def read(self) -> Reading:
        reading, rows = self.read_items()
        entries = sum(most_names(cells[link.column]) for link in self.links for _, (_, cells) in rows)
        limits.require_count(reading.place, entries, limits.LINKS, "links")
        catalogues = {by: self._catalogue(by, reading, rows) for by in {link.by for link in self.links}}
        if self.only is not None:
            rows = [(item, row) for item, row in rows if is_true(row, self.only, reading)]
        for link in self.links:
            entries_of = self._of_other_kind if link.kind else self._of_same_kind
            listing = [(item, row) for item, row in rows if row[1][link.column].strip()]
            for item, (_, cells), found in entries_of(link, listing, catalogues[link.by], reading):
                for relation, other in found:
                    reading.links.append((other, relation, item) if link.inward else (item, relation, other))
                if link.label is not None and len(found) == 1 and not reading.items.get(found[0][1]):
                    reading.items[found[0][1]] = caption(cells[link.label])
        return reading

    def read_items(self) -> tuple[Reading, _Rows]:
        header = self.header
        links = [link.column for link in self.links]
        roles = {
            "tiers" if self.is_outline else "id": self.key.columns,
            "name": self.label,
            "links": links,
            **self.facts.columns,
        }
        if isinstance(self.key, Outline) and self.key.id is not None:
            roles["id"] = [self.key.id]
        extras = [each for link in self.links for each in (link.tally, link.scope, link.label, link.role)]
        extras += [self.only, *(column for link in self.links if link.by for column in link.by.columns)]
        layout = header.describe(
            self.layout, dict(roles), [column for column in extras if column is not None]
        )
        reading = Reading(header.table.place, layout, remarks=[*self.remarks, *self.facts.remarks])
        body = [row for row in self.select(header.body(reading, least=1), reading) if filled(row[1])]
        rows = list(self.key.items(header, body, self.label, reading))
        for item, (number, cells) in rows:
            self.facts.read(reading, number, item, cells)
            text = " ".join(cells[column] for column in self.label[:1])
            if "description" not in self.facts.columns and caption(text) != clean(text):
                reading.describe(number, item, text)
        return reading, rows

    def _catalogue(self, by: Key | None, reading: Reading, rows: _Rows) -> Catalogue:
        if by:
            return Catalogue(
                {by.spelling(self.header, cells): item for item, (_, cells) in rows}, reading.items
            )
        return Catalogue(
            {item.removeprefix(self.key.space): item for item in reading.items}, dict(reading.items)
        )

    def _of_same_kind(
        self, link: LinkColumn, rows: _Rows, known: Catalogue, reading: Reading
    ) -> Iterator[tuple[str, Row, list[tuple[str, str]]]]:
        key = link.by or self.key
        found = [list(link.mentions(cells, known, scope_of(key, cells))) for _, (_, cells) in rows]
        kinds = [mention.kind for each in found for _, mention in each]
        # Where cells give codes, "linear algebra" in a sentence is a topic and not the course of that title.
        by_title = kinds.count(Kind.LABEL) > kinds.count(Kind.ID) / 3
        for (item, row), each in zip(rows, found, strict=True):
            is_list = all(mention.is_listed for _, mention in each)
            kept = {
                Kind.ID,
                Kind.UNLISTED_ID,
                *[Kind.LABEL] * (by_title or is_list),
                *[Kind.NAME] * link.open,
            }
            entities = [
                (
                    relation,
                    mention.text
                    if mention.is_listed
                    else self.key.space + self.header.table.text(mention.text),
                )
                for relation, mention in each
                if mention.kind in kept
            ]
            if len(entities) < len(each):
                reading.leave(row[0], f"words in {self.header.title(link.column)} that name no item")
            # Prose may speak of its own course: "required for part b of CS 101".
            yield item, row, [entity for entity in entities if entity[1] != item or len(each) == 1 or is_list]

    def _of_other_kind(
        self, link: LinkColumn, rows: _Rows, known: Catalogue, reading: Reading
    ) -> Iterator[tuple[str, Row, list[tuple[str, str]]]]:
        text = self.header.table.text
        for item, (number, cells) in rows:
            names = list(map(text, split_unlisted(cells[link.column])))
            if link.scope is not None:
                names = [f"{text(cells[link.scope])} {link.kind} {name}" for name in names]
            elif known.numbered:
                # Question 7 is not item 7: where both are bare numbers, the kind tells them apart.
                names = [f"{link.kind} {name}" if _is_number(name) else name for name in names]
            yield item, (number, cells), [(link.relation, name) for name in names]

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        reading, rows = self.read_items()
        next_row, homes = last_row(self.header.table) + 1, dict(reversed(rows))
        styles = {
            link: _Style(self, link, self._catalogue(link.by, reading, rows), rows) for link in self.links
        }
        # A table that repeats its items keeps one link in a row.
        one_per_row = len(homes) < len(rows) and not any(style.separator for style in styles.values())
        edits: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for head, relation, tail in links:
            columns = [link for link in self.links if link.relation == relation and not link.marked]
            if not columns:
                raise NoPlace
            item, other = (tail, head) if columns[0].inward else (head, tail)
            if item not in homes or one_per_row:
                edits[next_row] = self._new_row(item, homes.get(item))
                homes[item] = next_row, [edits[next_row].get(at, "") for at in range(len(self.header.cells))]
                next_row += 1
            number, cells = homes[item][0], list(homes[item][1])
            link = next((link for link in columns if is_nothing(cells[link.column])), columns[-1])
            edits[number][link.column] = styles[link].extended(cells[link.column], other, reading)
            if link.tally is not None and (count := cells[link.tally].strip() or "0").isdecimal():
                edits[number][link.tally] = str(int(count) + 1)
            homes[item] = number, [edits[number].get(at, cell) for at, cell in enumerate(cells)]
        return self.header.table.edit(content, edits)

    def _new_row(self, item: str, model: Row | None) -> dict[int, str]:
        cells = {} if self.only is None else {self.only: "1"}
        if self.is_outline:
            raise NoPlace
        if model:
            return cells | {column: model[1][column] for column in (*self.key.columns, *self.label)}
        if len(self.key.columns) > 1:
            raise NoPlace
        return cells | {self.key.columns[0]: item.removeprefix(self.key.space)}


class _Style:
    """How one column writes its links."""

    def __init__(self, table: ItemTable, link: LinkColumn, known: Catalogue, rows: _Rows) -> None:
        cells = [cells[link.column] for _, (_, cells) in rows if cells[link.column]]
        self._table, self._link, self._known = table, link, known
        self._rows = {item: cells for item, (_, cells) in rows}
        self._quote = next((cell[1] for cell in cells if re.match(r"""\[['"]""", cell)), "")
        self._by_label = any(each and each.kind == Kind.LABEL for each in map(known.find, cells))
        self.separator = list_separator(cell for cell in cells if not known.find(cell))

    def extended(self, cell: str, entity: str, reading: Reading) -> str:
        return extend_list(cell, self._spell(entity, reading), self.separator or ";", self._quote)

    def _spell(self, entity: str, reading: Reading) -> str:
        link, label = self._link, reading.items.get(entity, "")
        if link.kind:
            return entity.rpartition(f"{link.kind} ")[2] if re.search(r" [\d.]+$", entity) else entity
        if self._by_label and self._known.find(label) == (entity, Kind.LABEL):
            return label
        if link.by and entity in self._rows:
            return link.by.spelling(self._table.header, self._rows[entity])
        return entity.removeprefix(self._table.key.space)


def _is_number(name: str) -> bool:
    return name.replace(".", "").isdecimal()
