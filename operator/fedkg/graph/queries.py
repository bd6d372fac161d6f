"""The questions that `predict` answers."""

from pathlib import Path
from typing import NamedTuple

from fedkg.errors import InputError
from fedkg.graph.tables.delimited import DelimitedTable
from fedkg.graph.tables.table import filled

_ASKED = ("?", "？")


class Query(NamedTuple):
    """A triple with one part asked for: that part is None."""

    line: int
    head: str | None
    relation: str | None
    tail: str | None


def read_queries(path: Path) -> list[Query]:
    table = DelimitedTable(path)
    queries = []
    for number, cells in table.rows():
        names = [table.text(cell) for cell in cells[: max(filled(cells), default=-1) + 1]]
        parts = [None if name in _ASKED else name for name in names]
        if len(parts) == 3 and parts.count(None) == 1 and all(names):
            queries.append(Query(number, *parts))
        elif names and [name.casefold() for name in names] != ["head", "relation", "tail"]:
            raise InputError(
                f"{path}, row {number}: not a query. "
                "Write head, relation and tail with tabs between them, and ? in place of exactly one."
            )
    if not queries:
        raise InputError(f"{path}: no queries. Write a triple on each line, with ? in place of one part.")
    return queries
