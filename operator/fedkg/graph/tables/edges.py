"""Tables with one link in each row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fedkg.graph.core import Triple
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import UNNAMED_RELATION, Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.table import filled, last_row
from fedkg.graph.text import caption

_THING = "(entity|node|concept|point|item|topic|skill|course|实体|节点|结点|知识点|概念)"
_ENDS = (
    (":start", ":end"),
    ("head|头", "tail|尾"),
    ("subject|subj|主语|主体", "object|obj|宾语|客体"),
    ("source|src|源|起点|起始|开始", "target|dst|dest|destination|目标|终点|终止|结束"),
    ("from", "to"),
    ("start", "end"),
    (f"{_THING}[1a一]", f"{_THING}[2b二]"),
    ("h", "t"),
    ("s", "o"),
)
_ID = "(id|编号)"
_NAME = "(name|label|title|名称|名)?"
SURELY_RELATION = "(typeof|kindof)?(relation(ship)?|predicate)(type|name)?|关系(类型|名称)?"
RELATION_WORDS = (
    ":type",
    SURELY_RELATION,
    "(typeof|kindof)?(relation|relationship|rel|edge|link|association)s?(type|kind|name|label)?",
    "(关系|关联|边)(类型|名称|名)?|谓语|谓词",
)
_RELATION = (*RELATION_WORDS, "type|类型|interaction|property|r|p", "label")
_DETAIL = re.compile(r"|id|weight|score|confidence|notes?|comments?|description|权重|备注|说明|序号|编号")


@dataclass(frozen=True)
class End:
    column: int
    label: int | None = None


@dataclass(frozen=True)
class EdgeTable:
    header: Header
    head: End
    relation: int | None
    tail: End
    fixed_relation: str = UNNAMED_RELATION

    @property
    def path(self) -> Path:
        return self.header.table.path

    def read(self) -> Reading:
        header = self.header
        head, relation, tail = self.head.column, self.relation, self.tail.column
        columns = [column for column in (head, relation, tail) if column is not None]
        layout = f"one link per row ({', '.join(map(header.title, columns))})"
        reading = Reading(header.table.place, f"{header.table.format}; {layout}")
        # Cached, so that each name is cleaned and stored once however often it occurs.
        text = cache(header.table.text)
        head_of, tail_of = (_in_space(header.id_space(column), text) for column in (head, tail))
        labelled = [end for end in (self.head, self.tail) if end.label is not None]
        # APOC writes nodes and links into one file.
        node, node_name = header.find("id"), header.find("name", "title")
        for number, cells in header.body(reading, least=max(columns) + 1):
            kind = self.fixed_relation if relation is None else text(cells[relation])
            link = head_of(cells[head]), kind, tail_of(cells[tail])
            if all(link):
                reading.links.append(link)
                for end in labelled:
                    entity = link[0] if end is self.head else link[2]
                    reading.add_item(number, entity, caption(text(cells[end.label or 0])))
            elif node is not None and node_name is not None and cells[node] and not (link[0] or link[2]):
                reading.add_item(number, head_of(cells[node]), caption(cells[node_name]))
            elif filled(cells):
                reading.skip(number, "its head, relation or tail is empty")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        labels = self.read().items
        edits = {}
        for number, link in enumerate(links, last_row(self.header.table) + 1):
            cells = {} if self.relation is None else {self.relation: link.relation}
            for end, entity in ((self.head, link.head), (self.tail, link.tail)):
                cells[end.column] = entity.removeprefix(self.header.id_space(end.column))
                if end.label is not None:
                    cells[end.label] = labels.get(entity, "")
            edits[number] = cells
        return self.header.table.edit(content, edits)


def _in_space(space: str, text: Callable[[str], str]) -> Callable[[str], str]:
    return cache(lambda cell: (name := text(cell)) and space + name) if space else text


def find_edges(header: Header, options: ReadOptions) -> EdgeTable | None:
    head, tail = find_ends(header) or (None, None)
    if options.head:
        head = _named_end(header, options.head)
    if options.tail:
        tail = _named_end(header, options.tail)
    if head is None or tail is None or head.column == tail.column:
        return None
    taken = {head.column, head.label, tail.column, tail.label}
    # Gephi's Type column says only whether a link has a direction.
    taken |= {column for column in range(len(header.cells)) if _holds_directions(header, column)}
    rest = Header(header.table, 0, ["" if at in taken else cell for at, cell in enumerate(header.cells)], ())
    relation = header.column(options.relation) if options.relation else rest.find(*_RELATION)
    blank_label = relation is not None and header.keys[relation] == "label" and not header.values(relation)
    if relation is not None and not blank_label:
        return EdgeTable(header, head, relation, tail)
    certain = options.tail or header.keys[head.column] == ":startid" or blank_label
    if options.relation or not (certain or all(map(_DETAIL.fullmatch, rest.keys))):
        return None
    return EdgeTable(header, head, None, tail)


def find_ends(header: Header) -> tuple[End, End] | None:
    for head_word, tail_word in _ENDS:
        if (head := _end(header, head_word)) and (tail := _end(header, tail_word)):
            return head, tail
    columns = filled(header.cells)
    if len(columns) == 3 and header.find(SURELY_RELATION) == columns[1]:
        return End(columns[0]), End(columns[2])
    return None


def _end(header: Header, word: str) -> End | None:
    ids, names = (header.find(f"({word}){_THING}?{ending}") for ending in (_ID, _NAME))
    if ids is not None:
        return End(ids, names)
    return None if names is None else End(names)


def _named_end(header: Header, reference: str) -> End | None:
    column = header.column(reference)
    return None if column is None else End(column)


def _holds_directions(header: Header, column: int) -> bool:
    values = {value.casefold() for value in header.values(column)}
    return bool(values) and values <= {"directed", "undirected"}
