"""Tables with no known header: read them as plain triples, or say which mapping to try."""

import shlex
from collections import Counter
from dataclasses import replace

from fedkg.errors import InputError
from fedkg.graph.reading import some
from fedkg.graph.tables.edges import RELATION_WORDS, EdgeTable, End, find_ends
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.table import Row, Table, filled
from fedkg.graph.text import caption

_ENOUGH_TO_JUDGE = 8


def _untitled(top: list[Row]) -> list[Row]:
    start = next((place for place, (_, cells) in enumerate(top) if len(filled(cells)) > 1), 0)
    return top[start:]


def first_row(table: Table, top: list[Row]) -> Header:
    """The row most likely to be a header: the first that is as wide as most."""
    rows = _untitled(top)
    usual = Counter(len(filled(cells)) for _, cells in rows).most_common(1)[0][0]
    place = next(place for place, (_, cells) in enumerate(rows) if len(filled(cells)) >= usual)
    return Header(table, *rows[place], rows[place + 1 :])


def no_header(table: Table, top: list[Row]) -> Header:
    rows = _untitled(top)
    return Header(table, rows[0][0] - 1, [""] * max(len(cells) for _, cells in rows), rows)


def plain_triples(table: Table, top: list[Row], *, beside_headers: bool) -> EdgeTable:
    """Three columns and no header, unless something suggests that they are not head, relation and tail."""
    if not top:
        raise InputError(f"{table.place}: empty. Give one link in each row: head, relation and tail.")
    first = first_row(table, top)
    shapes = Counter(tuple(filled(cells)) for _, cells in _untitled(top))
    columns = max(shapes, key=lambda shape: (shapes[shape], len(shape) == 3))
    if len(columns) != 3 or beside_headers or _may_be_header(first, columns):
        raise _ambiguous(first, by_name=first.stands_apart)
    header = replace(no_header(table, top), cells=[""] * (columns[-1] + 1))
    heads, middles, lasts = (set(header.values(column)) for column in columns)
    # A middle column of many names, which the outer columns hold too, is no column of relations.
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
