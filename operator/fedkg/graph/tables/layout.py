"""Find each table's header and layout, or say which mapping to try."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import some
from fedkg.graph.tables.edges import RELATION_WORDS, EdgeTable, End, find_edges, find_ends
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.item_layouts import find_items
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.table import Row, Table, filled
from fedkg.graph.text import caption

Layout = EdgeTable | ItemTable

_SAMPLE_ROWS = 200
_HEADER_ROWS = 30
_ENOUGH_TO_JUDGE = 8


def lay_out(tables: Sequence[Table], options: ReadOptions) -> tuple[list[Layout], list[str]]:
    """The tables of one graph, and a note on each sheet that is no part of it."""
    tops = [list(islice((row for row in table.rows() if filled(row[1])), _SAMPLE_ROWS)) for table in tables]
    found = [_by_header(table, top, options) for table, top in zip(tables, tops, strict=True)]
    if _references(options):
        found = _complete_mapping(tables, tops, found, options)
    layouts, notes = [], []
    workbooks = {
        layout.path for layout in found if isinstance(layout, EdgeTable) or (layout and layout.links)
    }
    failures = []
    for table, top, layout in zip(tables, tops, found, strict=True):
        try:
            layouts.append(layout or _plain(table, top, beside_headers=table.path in workbooks))
        except InputError as error:
            failures.append((table, bool(top), error))
    for table, has_content, failure in failures:
        if not any(layout.path == table.path for layout in layouts):
            raise next(
                (error for other, full, error in failures if full and other.path == table.path), failure
            )
        if has_content:
            notes.append(f"{table.place}: not read, as its columns are unknown. Name it with --sheet.")
    return _combine(layouts, options), notes


def _references(options: ReadOptions) -> list[str]:
    columns = [options.head, options.relation, options.tail, options.label, *options.links]
    return [column for column in columns if column]


def _by_header(table: Table, top: list[Row], options: ReadOptions) -> Layout | None:
    by_name = not all(map(str.isdecimal, _references(options)))
    for header, first in _candidates(table, top):
        if not by_name:
            known = _recognise(header, ReadOptions())
            named_relation = isinstance(known, EdgeTable) and known.relation is not None
            # Below rows of data, a few matching words are more likely a link between such words.
            if not (known and _stands_apart(header) and (first or named_relation or len(header.cells) > 3)):
                continue
        if layout := _recognise(header, options):
            return layout
    if top and _references(options) and not by_name:
        return _recognise(_no_header(table, top), options)
    return None


def _candidates(table: Table, top: list[Row]) -> Iterator[tuple[Header, bool]]:
    """Each row near the top, and whether it is the first to be so wide."""
    widest = 0
    for place, (number, cells) in enumerate(top[:_HEADER_ROWS]):
        below = [row for row in top[place + 1 :] if row[1] != cells]
        yield Header(table, number, cells, below), len(filled(cells)) > widest
        widest = max(widest, len(filled(cells)))


def _recognise(header: Header, options: ReadOptions) -> Layout | None:
    if options.tail or options.relation:
        return find_edges(header, options)
    if options.links:
        return find_items(header, options)
    return find_edges(header, options) or find_items(header, options)


def _stands_apart(header: Header) -> bool:
    """A row of data shares its relation, at least, with the rows below. A header does not."""
    columns = filled(header.cells)
    repeated = [column for column in columns if header.names[column] in header.values(column)]
    return not repeated or len(columns) - len(repeated) > 2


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
    headers += [_first_row(table, top) for table, top in zip(tables, tops, strict=True) if top]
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


def _untitled(top: list[Row]) -> list[Row]:
    start = next((place for place, (_, cells) in enumerate(top) if len(filled(cells)) > 1), 0)
    return top[start:]


def _first_row(table: Table, top: list[Row]) -> Header:
    """The row most likely to be a header: the first that is as wide as most."""
    rows = _untitled(top)
    usual = Counter(len(filled(cells)) for _, cells in rows).most_common(1)[0][0]
    place = next(place for place, (_, cells) in enumerate(rows) if len(filled(cells)) >= usual)
    return Header(table, *rows[place], rows[place + 1 :])


def _no_header(table: Table, top: list[Row]) -> Header:
    rows = _untitled(top)
    return Header(table, rows[0][0] - 1, [""] * max(len(cells) for _, cells in rows), rows)


def _plain(table: Table, top: list[Row], *, beside_headers: bool) -> EdgeTable:
    """Three columns and no header, unless something suggests that they are not head, relation and tail."""
    if not top:
        raise InputError(f"{table.place}: empty. Give one link in each row: head, relation and tail.")
    first = _first_row(table, top)
    shapes = Counter(tuple(filled(cells)) for _, cells in _untitled(top))
    columns = max(shapes, key=lambda shape: (shapes[shape], len(shape) == 3))
    if len(columns) != 3 or beside_headers or _may_be_header(first, columns):
        raise _ambiguous(first, by_name=_stands_apart(first))
    header = replace(_no_header(table, top), cells=[""] * (columns[-1] + 1))
    heads, middles, lasts = (set(header.values(column)) for column in columns)
    if (
        len(middles) > 2 * min(len(heads), len(lasts))
        and len(middles & (heads | lasts)) > len(middles) / 3 > 1
    ):
        raise _ambiguous(first, by_name=False)
    return EdgeTable(header, End(columns[0]), columns[1], End(columns[2]))


def _may_be_header(first: Header, columns: tuple[int, ...]) -> bool:
    if len(first.cells) <= columns[2]:
        return False
    if {name for name in first.names if name} & {name for at in columns for name in first.values(at)}:
        return False
    if find_ends(first) or first.find(*RELATION_WORDS) == columns[1] or first.keys[columns[2]] == "relation":
        return bool(first.sample)
    # Tab-separated triples usually come without a header. Other tables usually have one, in any language.
    rows, relations = len(first.sample), len(set(first.values(columns[1])))
    unlike_the_rest = rows >= _ENOUGH_TO_JUDGE and (relations <= rows / 3 or relations == rows)
    return unlike_the_rest and not first.table.format.startswith("tab")


def _ambiguous(first: Header, *, by_name: bool) -> InputError:
    place, columns = f"{first.table.place}, row {first.number}", filled(first.cells)
    if len(columns) < 2:
        return InputError(f"{place}: only one column. Separate head, relation and tail by tabs or commas.")
    names = {at: shlex.quote(caption(first.names[at])) for at in columns}
    numbers = {at: str(at + 1) for at in columns}
    advice = f"Try: {_guess_mapping(first, numbers)}"
    if by_name:
        listed = some(list(names.values()), 30)
        advice = (
            f"If this row is a header ({listed}), try: {_guess_mapping(first, names)}\n"
            f"If it is a link, try: {_guess_mapping(first, numbers)}"
        )
    return InputError(
        f"{place}: cannot tell which columns hold the links. Name them: --head, --relation and --tail "
        f"for one link per row, or --head and --links for one item per row.\n{advice}"
    )


def _guess_mapping(first: Header, spelled: dict[int, str]) -> str:
    values = {column: first.values(column) for column in spelled}
    ends = find_ends(first)
    start, *others = spelled
    if not ends and len(set(values[start])) == len(first.sample) and len(others) > 1:
        items = set(values[start])
        listing = [at for at in others if any(item in cell for cell in values[at][:20] for item in items)]
        if listing and len(values[listing[0]]) < len(items):
            return " ".join([f"--head {spelled[start]}", *(f"--links {spelled[at]}" for at in listing)])
    varied = sorted(spelled, key=lambda column: -len(set(values[column])))
    shared = [(a, b) for a in spelled for b in spelled if a < b and set(values[a]) & set(values[b])]
    head, tail = (ends[0].column, ends[1].column) if ends else next(iter(shared), sorted(varied[:2]))
    rest = sorted(
        (at for at in reversed(varied) if at not in (head, tail)), key=lambda at: not head < at < tail
    )
    relations = [f" --relation {spelled[at]}" for at in rest]
    return f"--head {spelled[head]}{''.join(relations[:1])} --tail {spelled[tail]}"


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
