"""The columns that a mapping names, and the tables that have them."""

from collections.abc import Sequence

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.options import NO_COLUMN, ReadOptions
from fedkg.graph.reading import some
from fedkg.graph.tables.header import Header, find_headers
from fedkg.graph.tables.table import Table
from fedkg.graph.text import caption

LINK_OPTIONS = ("head", "relation", "tail", "only", "links", "outline")
_ITEM_OPTIONS = ("label", *words.FACTS)


def references_in(options: ReadOptions, fields: Sequence[str]) -> list[str]:
    values = (getattr(options, field) for field in fields)
    columns = (column for value in values for column in (value if isinstance(value, list) else [value]))
    return [column for column in columns if column and column != NO_COLUMN]


def fitted(table: Table, options: ReadOptions) -> tuple[list[Header], ReadOptions]:
    """A mapping need not fit every table of a graph. This gives the part that fits one, and its headers."""
    for dropped in ((), _ITEM_OPTIONS, LINK_OPTIONS, LINK_OPTIONS + _ITEM_OPTIONS):
        own = options.model_copy(update=ReadOptions().model_dump(include=set(dropped)))
        references = references_in(own, LINK_OPTIONS + _ITEM_OPTIONS)
        headers = [each for each in find_headers(table, references) if all(map(each.columns, references))]
        if headers:
            break
    return headers, own


def require_columns(tables: Sequence[Table], options: ReadOptions) -> None:
    for reference in references_in(options, LINK_OPTIONS + _ITEM_OPTIONS) if tables else ():
        if not any(each.columns(reference) for table in tables for each in find_headers(table, [reference])):
            headers = [header for table in tables for header in find_headers(table)]
            names = [name for header in headers for name in header.names if name]
            choice = some(list(dict.fromkeys(map(caption, names))), 30) or "no header"
            raise InputError(
                f"{tables[0].place}: no column {reference}. Name one of its own.\nIt has: {choice}"
            )
