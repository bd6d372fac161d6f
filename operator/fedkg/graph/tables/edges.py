"""Tables with one link in each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from fedkg.graph.core import Triple
from fedkg.graph.reading import UNNAMED_RELATION, Reading
from fedkg.graph.tables.facts import Facts
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.table import filled, is_true, last_row, says_yes
from fedkg.graph.text import caption


@dataclass(frozen=True)
class End:
    column: int
    label: int | None = None
    facts: Facts = field(default_factory=Facts)

    @property
    def columns(self) -> list[int]:
        described = [column for columns in self.facts.columns.values() for column in columns]
        return [self.column, *([] if self.label is None else [self.label]), *described]


@dataclass(frozen=True)
class EdgeTable:
    header: Header
    head: End
    relation: int | None
    tail: End
    fixed_relation: str = UNNAMED_RELATION
    only: int | None = None
    """The column that says whether a row is a link."""

    @property
    def path(self) -> Path:
        return self.header.table.path

    def read(self) -> Reading:
        header = self.header
        head, relation, tail = self.head.column, self.relation, self.tail.column
        columns = [column for column in (head, relation, tail, self.only) if column is not None]
        reading = Reading(header.table.place, self._describe())
        # Cached, so that each name is cleaned and stored once however often it occurs.
        text = cache(header.table.text)
        head_of, tail_of = (_in_space(header.id_space(column), text) for column in (head, tail))
        described = [end for end in (self.head, self.tail) if end.columns[1:]]
        # APOC writes nodes and links into one file.
        node, node_name = header.find("id"), header.find("name", "title")
        for number, cells in header.body(reading, least=max(columns) + 1):
            kind = self.fixed_relation if relation is None else text(cells[relation])
            link = head_of(cells[head]), kind, tail_of(cells[tail])
            if all(link):
                if self.only is None or is_true((number, cells), self.only, reading):
                    reading.links.append(link)
                for end in described:
                    entity = link[0] if end is self.head else link[2]
                    reading.add_item(
                        number, entity, "" if end.label is None else caption(text(cells[end.label]))
                    )
                    end.facts.read(reading, number, entity, cells)
            elif node is not None and node_name is not None and cells[node] and not (link[0] or link[2]):
                reading.add_item(number, head_of(cells[node]), caption(cells[node_name]))
            elif filled(cells):
                reading.skip(number, "its head, relation or tail is empty")
        return reading

    def _describe(self) -> str:
        ends = self.head, self.tail
        roles: dict[str, Sequence[int]] = {
            "head": [self.head.column],
            "relation": [] if self.relation is None else [self.relation],
            "tail": [self.tail.column],
            "only where 1": [] if self.only is None else [self.only],
            "name": [end.label for end in ends if end.label is not None],
        }
        for end in ends:
            roles |= {fact: [*roles.get(fact, ()), *columns] for fact, columns in end.facts.columns.items()}
        return self.header.describe("one link per row", roles)

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        labels = self.read().items
        edits = {}
        for number, link in enumerate(links, last_row(self.header.table) + 1):
            cells = {} if self.relation is None else {self.relation: link.relation}
            if self.only is not None:
                cells[self.only] = next(filter(says_yes, self.header.values(self.only)), "1")
            for end, entity in ((self.head, link.head), (self.tail, link.tail)):
                cells[end.column] = entity.removeprefix(self.header.id_space(end.column))
                if end.label is not None:
                    cells[end.label] = labels.get(entity, "")
            edits[number] = cells
        return self.header.table.edit(content, edits)


def _in_space(space: str, text: Callable[[str], str]) -> Callable[[str], str]:
    return cache(lambda cell: (name := text(cell)) and space + name) if space else text
