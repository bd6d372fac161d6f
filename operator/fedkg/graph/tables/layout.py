"""Find one table's layout."""

from collections.abc import Sequence, Set

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.options import ReadOptions, Unclear
from fedkg.graph.reading import some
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
from fedkg.graph.tables.item_layouts import find_items
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.link_columns import called_links
from fedkg.graph.tables.mapped import LINK_OPTIONS, fitted, references_in
from fedkg.graph.tables.outline_layouts import evident_tiers, nested_tiers, outline_table
from fedkg.graph.tables.table import Table, is_flag
from fedkg.graph.text import caption

Layout = EdgeTable | ItemTable


def described_items(table: Table, options: ReadOptions) -> ItemTable:
    """The table `items.*`, which describes a folder's entities."""
    headers, own = fitted(
        table, options.model_copy(update=ReadOptions().model_dump(include=set(LINK_OPTIONS)))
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


def recognise(headers: Sequence[Header], options: ReadOptions, listed: Set[str]) -> Layout | Unclear:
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
    if not refusal and references_in(options, LINK_OPTIONS) and not names_only:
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


def as_listing(headers: Sequence[Header], options: ReadOptions, referred: Set[str]) -> ItemTable | None:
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
