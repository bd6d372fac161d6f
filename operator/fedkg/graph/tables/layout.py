"""Find each table's layout, and how the tables of one graph fit together."""

import re
import shlex
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import combinations

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.core import ends_of
from fedkg.graph.options import NO_COLUMN, ReadOptions, Unclear
from fedkg.graph.reading import UNNAMED_RELATION, some
from fedkg.graph.tables.edge_layouts import (
    bare_edges,
    edge_proposals,
    edges_by_name,
    has_relations,
    joining_edges,
)
from fedkg.graph.tables.edges import EdgeTable
from fedkg.graph.tables.exports import find_export
from fedkg.graph.tables.header import Header, find_headers
from fedkg.graph.tables.item_layouts import find_items, outline_table
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.link_columns import called_links
from fedkg.graph.tables.outlines import evident_tiers, nested_tiers
from fedkg.graph.tables.table import Table, filled, is_flag
from fedkg.graph.text import caption

Layout = EdgeTable | ItemTable
_LINK_OPTIONS = ("head", "relation", "tail", "only", "links", "outline")
_ITEM_OPTIONS = ("label", *words.FACTS)


def lay_out(tables: Sequence[Table], options: ReadOptions, *, alone: bool) -> tuple[list[Layout], list[str]]:
    """The tables of one graph, and a note on each that is no part of it. `alone`: it has no other files."""
    tops = {table: _fitted(table, options) for table in tables}
    with_content = {table.path for table, (headers, _) in tops.items() if headers}
    if empty := next((table for table in tables if table.path not in with_content), None):
        raise InputError(f"{empty.place}: empty. Give one link in each row: head, relation and tail.")
    tops = {table: top for table, top in tops.items() if top[0]}
    _refuse_headers_apart([headers[0] for headers, _ in tops.values()])
    found: dict[Table, Layout | Unclear] = {}
    for table, (headers, own) in tops.items():
        others = [each[-1] for other, (each, _) in tops.items() if other != table]
        found[table] = _recognise(headers, own, _distinct_values(others))
    linking = [layout for layout in found.values() if has_links(layout)]
    if linking and len(linking) < len(found):
        referred = {
            end
            for layout in linking
            if not isinstance(layout, Unclear)
            for end in ends_of(layout.read().links)
        }
        for table, (headers, own) in tops.items():
            if not has_links(was := found[table]) and not (isinstance(was, Unclear) and was.proposals):
                found[table] = _listing(headers, own, referred) or was
    return _combine(_without_strays(found, options, alone), options)


def described_items(table: Table, options: ReadOptions) -> ItemTable:
    """The table `items.*`, which describes a folder's entities."""
    headers, own = _fitted(
        table, options.model_copy(update=ReadOptions().model_dump(include=set(_LINK_OPTIONS)))
    )
    for header in [*find_headers(table, ["id"]), *headers]:
        own = own.over(ReadOptions(head="id")) if header.column("id") is not None else own
        if items := find_items(header, own, listing=True):
            return items
    raise InputError(f"{table.place}: no column id. Add a header: id, and name, description, type or level.")


def has_links(layout: Layout | Unclear) -> bool:
    if isinstance(layout, ItemTable):
        return bool(layout.links) or layout.is_outline
    return isinstance(layout, EdgeTable)


def _references(options: ReadOptions, fields: Sequence[str]) -> list[str]:
    values = (getattr(options, field) for field in fields)
    columns = (column for value in values for column in (value if isinstance(value, list) else [value]))
    return [column for column in columns if column and column != NO_COLUMN]


def _fitted(table: Table, options: ReadOptions) -> tuple[list[Header], ReadOptions]:
    """A mapping need not fit every table of a graph. This gives the part that fits one, and its headers."""
    for dropped in ((), _ITEM_OPTIONS, _LINK_OPTIONS, _LINK_OPTIONS + _ITEM_OPTIONS):
        own = options.model_copy(update=ReadOptions().model_dump(include=set(dropped)))
        references = _references(own, _LINK_OPTIONS + _ITEM_OPTIONS)
        headers = [each for each in find_headers(table, references) if all(map(each.columns, references))]
        if headers:
            break
    return headers, own


def require_columns(tables: Sequence[Table], options: ReadOptions) -> None:
    for reference in _references(options, _LINK_OPTIONS + _ITEM_OPTIONS) if tables else ():
        if not any(each.columns(reference) for table in tables for each in find_headers(table, [reference])):
            headers = [header for table in tables for header in find_headers(table)]
            names = [name for header in headers for name in header.names if name]
            choice = some(list(dict.fromkeys(map(caption, names))), 30) or "no header"
            raise InputError(
                f"{tables[0].place}: no column {reference}. Name one of its own.\nIt has: {choice}"
            )


def _distinct_values(headers: Sequence[Header]) -> set[str]:
    columns = (header.values(column) for header in headers for column in header.used)
    return {value for values in columns if len(set(values)) == len(values) for value in values}


def _recognise(headers: Sequence[Header], options: ReadOptions, listed: Set[str]) -> Layout | Unclear:
    refusal, names_only = None, None
    for header in headers:
        try:
            layout = _layout(header, options, listed)
        except Unclear as error:
            refusal = error
            continue
        if layout and has_links(layout):
            return layout
        names_only = layout
    header = headers[-1]
    if not refusal and _references(options, _LINK_OPTIONS) and not names_only:
        return Unclear(
            f"{header.table.place}: the mapping is incomplete. Give --head and --tail for one link per row, "
            "or --head and --links for one item per row, as different columns of one table."
        )
    return refusal or names_only or _unknown(header)


def _layout(header: Header, options: ReadOptions, listed: Set[str]) -> Layout | None:
    if options.outline:
        return outline_table(header, [at for each in options.outline for at in header.columns(each)], options)
    if options.tail or options.relation:
        return edges_by_name(header, options, listed)
    if options.links:
        return find_items(header, options)
    if not (options.head or options.label) and (export := find_export(header, options)):
        return export
    if _is_matrix(header):
        return None
    tiers = () if options.head else evident_tiers(header)
    # Topic 1 and Topic 2 are the ends of a link, unless a Topic 3 follows.
    if tiers and (header.find(f"{words.ITEM}3") is not None or not edges_by_name(header, options, listed)):
        return outline_table(header, tiers, options)
    called = called_links(header)
    requisites = [at for at in called if header.says(at, words.BEFORE) and not is_flag(header.values(at))]
    if not requisites and (edges := edges_by_name(header, options, listed)):
        return edges
    if not called and not options.head:
        tiers = nested_tiers(header)
        if not tiers and (edges := joining_edges(header, listed) or bare_edges(header)):
            return edges
        # Read as items, a table with a column of relations would lose them.
        is_plain = (
            header.find(*words.ID[:3], *words.LABEL[:2], *words.FACTS["type"], *words.FACTS["level"]) is None
        )
        if not tiers and (
            header.find(words.SURELY_RELATION) is not None or (is_plain and has_relations(header))
        ):
            return None
    items = find_items(header, options)
    if not options.head and (tiers := nested_tiers(header)):
        links = [link for link in items.links if link.column not in tiers] if items else []
        if not items or not links or (len(tiers) > 2 and items.key.columns == tiers[-1:] and called):
            return outline_table(header, tiers, options)
    return items or (edges_by_name(header, options, listed) if requisites else None)


def _listing(headers: Sequence[Header], options: ReadOptions, referred: Set[str]) -> ItemTable | None:
    """A table with no links, whose id is the column that the links of other tables name."""
    header = headers[0]
    if not any(header.cells) and len(header.used) > 1 and options.label is None:
        options = options.over(ReadOptions(label="2")) if referred & set(header.values(0)) else options
    return find_items(header, options, referred, listing=True)


def _is_matrix(header: Header) -> bool:
    across = set(header.names[1:]) - {""}
    return len(across) > 2 and len(across & set(header.values(0))) > 0.8 * len(across)


def _unknown(header: Header) -> Unclear:
    place = f"{header.table.place}, row {header.number + (not any(header.cells))}"
    if header.sample and _is_matrix(first := _first_row(header)):
        return Unclear(
            f"{first.table.place}: a matrix, with the same names across and down. "
            "Save it with one link in each row."
        )
    if len(header.used) < 2 and header.sample:
        spaced = sum(1 <= value.count(" ") <= 2 for at in header.used for value in header.values(at))
        cause = "its cells may be separated by spaces" if spaced > len(header.sample) / 2 else "no links"
        return Unclear(
            f"{place}: only one column: {cause}. Separate head, relation and tail by tabs or commas."
        )
    names = some([caption(name) for name in header.names if name], 30)
    return Unclear(
        f"{place}: cannot tell which columns hold the links. Give a mapping: a head and a tail for one link "
        "per row, or a head and links for one item per row." + (f"\nIt has: {names}" if names else ""),
        edge_proposals(header),
    )


def _first_row(header: Header) -> Header:
    return header if any(header.cells) else Header(header.table, *header.sample[0], header.sample[1:])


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
            raise refusal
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
