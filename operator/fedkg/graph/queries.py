"""The questions that `predict` answers."""

from pathlib import Path
from typing import NamedTuple

from fedkg.errors import InputError


class Query(NamedTuple):
    """A triple with one part asked for: that part is None."""

    line: int
    head: str | None
    relation: str | None
    tail: str | None


def read_queries(path: Path) -> list[Query]:
    queries = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        cells = line.split("\t")
        if line.strip() and (len(cells) != 3 or cells.count("?") != 1):
            raise InputError(f"{path}, row {number}: write head, relation and tail, with ? for one of them.")
        if line.strip():
            queries.append(Query(number, *(None if cell == "?" else cell for cell in cells)))
    return queries
