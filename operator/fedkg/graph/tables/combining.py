"""How the tables of one graph fit together."""

import re
import shlex
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import combinations

from fedkg.errors import InputError
from fedkg.graph.core import ends_of
from fedkg.graph.options import ReadOptions, Unclear
from fedkg.graph.reading import UNNAMED_RELATION
from fedkg.graph.tables.edges import EdgeTable
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.layout import Layout, as_listing, has_links, recognise
from fedkg.graph.tables.mapped import fitted
from fedkg.graph.tables.table import Table, filled


def lay_out(tables: Sequence[Table], options: ReadOptions, *, alone: bool) -> tuple[list[Layout], list[str]]:
    """The tables of one graph, and a note on each that is no part of it. `alone`: it has no other files."""
    tops = {table: fitted(table, options) for table in tables}
    with_content = {table.path for table, (headers, _) in tops.items() if headers}
    if empty := next((table for table in tables if table.path not in with_content), None):
        raise InputError(f"{empty.place}: empty. Give one link in each row: head, relation and tail.")
    tops = {table: top for table, top in tops.items() if top[0]}
    _refuse_headers_apart([headers[0] for headers, _ in tops.values()])
    found: dict[Table, Layout | Unclear] = {}
    for table, (headers, own) in tops.items():
        others = [each[-1] for other, (each, _) in tops.items() if other != table]
        found[table] = recognise(headers, own, _distinct_values(others))
    linking = [layout for layout in found.values() if has_links(layout)]
    if linking and len(linking) < len(found):
        referred = {
            end
            for layout in linking
            if not isinstance(layout, Unclear)
            for end in ends_of(layout.read().links)
        }
        for table, (headers, own) in tops.items():
            if not has_links(was := found[table]) and (listing := as_listing(headers, own, referred)):
                may_be_links = isinstance(was, Unclear) and was.proposals and not _lists(listing, referred)
                found[table] = was if may_be_links else listing
    return _combine(_without_strays(found, options, alone), options)


def _lists(table: ItemTable, entities: Set[str]) -> bool:
    """It has a row for most of them, and is too wide for pairs."""
    reading, rows = table.read_items()
    items = reading.items.keys()
    is_wide = len(table.header.used) > 3
    return is_wide and len(items) > 0.9 * len(rows) and len(items & entities) > 0.8 * len(entities)


def _distinct_values(headers: Sequence[Header]) -> set[str]:
    columns = (header.values(column) for header in headers for column in header.used)
    return {value for values in columns if len(set(values)) == len(values) for value in values}


def _refuse_headers_apart(headers: Sequence[Header]) -> None:
    for header in headers:
        if len(headers) > 1 and not header.sample and re.search("header", header.table.name, re.IGNORECASE):
            raise InputError(
                f"{header.table.place}: a header in a file of its own. "
                "Put it at the top of the files that it describes, and remove this one."
            )


def _without_strays(
    found: dict[Table, Layout | Unclear], options: ReadOptions, alone: bool
) -> tuple[list[Layout], list[str]]:
    """Beside tables that are understood, one that shows no sign of links is named and passed over."""
    headed = {
        each.path
        for each in found.values()
        if has_links(each) and not isinstance(each, Unclear) and any(each.header.cells)
    }
    layouts, strays = [], {}
    for table, layout in found.items():
        if isinstance(layout, Unclear):
            strays[table] = layout
        elif table.path in headed and has_links(layout) and not filled(layout.header.cells):
            strays[table] = Unclear(f"{table.place}: it has no header, and other sheets have.")
        else:
            layouts.append(layout)
    linking = {layout.path for layout in layouts if has_links(layout)}
    for table, refusal in sorted(
        strays.items(), key=lambda each: (not each[1].proposals, "spaces" not in str(each[1]))
    ):
        if table.path not in linking and (refusal.proposals or (alone and not linking)):
            cure = "\nIf it holds no links, move it out of the folder." if linking else ""
            raise Unclear(f"{refusal}{cure}", refusal.proposals)
    notes = [f"{table.place}: not read: {_cause(table, refusal)}" for table, refusal in strays.items()]
    return layouts, notes


def _cause(table: Table, refusal: Unclear) -> str:
    return str(refusal).removeprefix(table.place).partition(": ")[2].partition(". ")[0]


def _combine(found: tuple[list[Layout], list[str]], options: ReadOptions) -> tuple[list[Layout], list[str]]:
    """Beside a table of links, a table of items only names them. Unnamed links take their table's name."""
    layouts, notes = found
    edges = [layout for layout in layouts if isinstance(layout, EdgeTable)]
    clashing = _clashing([layout for layout in layouts if isinstance(layout, ItemTable)])

    def adjust(layout: Layout) -> Layout:
        name = layout.header.table.name
        if isinstance(layout, EdgeTable):
            is_unnamed = layout.fixed_relation == UNNAMED_RELATION and not options.relation_name
            return replace(layout, fixed_relation=name) if is_unnamed and len(edges) > 1 else layout
        if layout.header.table in clashing:
            if edges or not has_links(layout):
                raise InputError(
                    f"{layout.header.table.place}: its ids stand for other items in another table. "
                    "Make them distinct, as with a letter before each number, or read fewer tables."
                )
            layout = replace(layout, key=replace(layout.key, space=f"{name} "))
        if not edges or not layout.links or options.links or not (layout.label or layout.facts.columns):
            return layout
        flags = " ".join(
            f"--links {shlex.quote(layout.header.reference(link.column))}" for link in layout.links
        )
        return replace(layout, links=(), remarks=(f"read for its names only. To add its links: {flags}",))

    return list(map(adjust, layouts)), notes


def _clashing(tables: Sequence[ItemTable]) -> set[Table]:
    """Tables that each number their items from the start."""
    labelled = [each for each in tables if each.label]
    names = {each.header.table: each.read_items()[0].items for each in labelled if len(labelled) > 1}
    clashing = set()
    for one, other in combinations(names, 2):
        shared = names[one].keys() & names[other].keys()
        differing = sum(names[one][id_].casefold() != names[other][id_].casefold() for id_ in shared)
        if differing > max(len(shared), min(len(names[one]), len(names[other]))) / 2:
            clashing |= {one, other}
    return clashing
