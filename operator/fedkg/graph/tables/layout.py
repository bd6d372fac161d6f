"""Find each table's header and layout."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fedkg.errors import InputError
from fedkg.graph.core import Item
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import some
from fedkg.graph.tables.edges import SURELY_RELATION, EdgeTable, find_edges
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.headerless import first_row, no_header, plain_triples
from fedkg.graph.tables.item_layouts import find_items
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.table import Row, Table, filled
from fedkg.graph.text import caption

Layout = EdgeTable | ItemTable

_SAMPLE_ROWS = 200
_HEADER_ROWS = 30


def lay_out(tables: Sequence[Table], options: ReadOptions) -> tuple[list[Layout], list[str]]:
    """The tables of one graph, and a note on each sheet that is no part of it."""
    tops = [list(islice((row for row in table.rows() if filled(row[1])), _SAMPLE_ROWS)) for table in tables]
    found = [_by_header(table, top, options) for table, top in zip(tables, tops, strict=True)]
    if _references(options):
        found = _complete_mapping(tables, tops, found, options)
    with_links = {each.path for each in found if isinstance(each, EdgeTable) or (each and each.links)}
    with_content = {table.path for table, top in zip(tables, tops, strict=True) if top}
    layouts, unknown = [], []
    for table, top, layout in zip(tables, tops, found, strict=True):
        if top or table.path not in with_content:
            try:
                layouts.append(layout or plain_triples(table, top, beside_headers=table.path in with_links))
            except InputError as error:
                unknown.append((table, error))
    for table, refusal in unknown:
        if all(layout.path != table.path for layout in layouts):
            raise refusal
    notes = [f"{table.place}: not read, as its columns are unknown. See --sheet." for table, _ in unknown]
    return _combine(layouts, options), notes


def described_items(table: Table) -> ItemTable:
    top = list(islice((row for row in table.rows() if filled(row[1])), _SAMPLE_ROWS))
    for header in _rows_as_headers(table, top):
        if (item := header.find("id")) is not None:
            label = () if (name := header.find("name")) is None else (name,)
            facts = {fact: at for fact in Item._fields if (at := header.find(fact)) is not None}
            return ItemTable(header, item, label, (), facts=facts)
    raise InputError(f"{table.place}: no column id. Add a header: id, and name, description, type or level.")


def _references(options: ReadOptions) -> list[str]:
    columns = [options.head, options.relation, options.tail, options.label, *options.links]
    return [column for column in columns if column]


def _by_header(table: Table, top: list[Row], options: ReadOptions) -> Layout | None:
    references = _references(options)
    if not all(map(str.isdecimal, references)):
        return next(
            filter(None, (_recognise(header, options) for header in _rows_as_headers(table, top))), None
        )
    header = next(_known_headers(table, top), None)
    if header is None and top and references:
        header = no_header(table, top)
    return _recognise(header, options) if header else None


def _rows_as_headers(table: Table, top: list[Row]) -> Iterator[Header]:
    for place, (number, cells) in enumerate(top[:_HEADER_ROWS]):
        yield Header(table, number, cells, [row for row in top[place + 1 :] if row[1] != cells])


def _known_headers(table: Table, top: list[Row]) -> Iterator[Header]:
    """Rows of known column names. Only titles may stand above one: lower down, such words are data."""
    widest = 0
    for header in _rows_as_headers(table, top):
        width = len(filled(header.cells))
        layout = _recognise(header, ReadOptions())
        relation = layout.relation if isinstance(layout, EdgeTable) else None
        if header.stands_apart or (relation is not None and not header.recurs(relation)):
            beyond_chance = header.sample and (width > 3 or relation is not None)
            if layout and (width > widest or beyond_chance):
                yield header
        elif width > 2:
            return
        widest = max(widest, width)


def _recognise(header: Header, options: ReadOptions) -> Layout | None:
    if options.tail or options.relation:
        return find_edges(header, options)
    if options.links:
        return find_items(header, options)
    # Read as items, a table with a column of relations would lose them.
    edges = find_edges(header, options)
    return edges if edges or header.find(SURELY_RELATION) is not None else find_items(header, options)


def _complete_mapping(
    tables: Sequence[Table], tops: list[list[Row]], found: list[Layout | None], options: ReadOptions
) -> list[Layout | None]:
    """A mapping need not fit every table of a graph, but each column that it names must exist."""
    layouts = [
        layout
        or _by_header(table, top, ReadOptions(label=options.label))
        or _by_header(table, top, ReadOptions())
        for table, top, layout in zip(tables, tops, found, strict=True)
    ]
    headers = [layout.header for layout in layouts if layout]
    headers += [first_row(table, top) for table, top in zip(tables, tops, strict=True) if top]
    for reference in _references(options):
        if headers and all(header.column(reference) is None for header in headers):
            names = list(dict.fromkeys(caption(name) for header in headers for name in header.names if name))
            raise InputError(
                f"{tables[0].place}: no column {reference}. Name one of its own.\nIt has: {some(names, 30)}"
            )
    if tables and not any(found):
        raise InputError(
            f"{tables[0].place}: the mapping is incomplete. Give --head and --tail for one link per row, "
            "or --head and --links for one item per row, as different columns of one table."
        )
    return layouts


def _combine(layouts: list[Layout], options: ReadOptions) -> list[Layout]:
    """Beside a table of links, a table of items only names them. Unnamed links take their table's name."""
    edges = [layout for layout in layouts if isinstance(layout, EdgeTable)]

    def adjust(layout: Layout) -> Layout:
        if isinstance(layout, EdgeTable):
            return replace(layout, fixed_relation=layout.header.table.name) if len(edges) > 1 else layout
        if not edges or not layout.links or options.links:
            return layout
        flags = " ".join(f"--links {shlex.quote(layout.header.title(link.column))}" for link in layout.links)
        return replace(layout, links=(), remark=f"read for its names only. To add its links: {flags}")

    return list(map(adjust, layouts))
