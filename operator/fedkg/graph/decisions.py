"""Read what editors decided: the file that the review page saves, or a reviewed spreadsheet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import CHOICES, Choice, Decisions, Record
from fedkg.graph.tables.delimited import DelimitedTable
from fedkg.graph.tables.table import Table
from fedkg.graph.text import fold

FORMAT = "fedkg-decisions"
VERSION = 2

_OWN_WORDS = Graph(())
_DECISION_HEADERS = ("decision", "decisions", "决定")
_SPELLINGS: dict[Choice, str] = {
    "accepted": "accept a yes y true 1 ✓ ✔ √ 接受 已接受 是",
    "rejected": "reject r no n false 0 ✕ ✗ × 拒绝 已拒绝 否",
    "kept": "keep 保留",
    "removed": "remove 删除",
    "reversed": "reverse 反转",
}
_MEANINGS = {word: choice for choice, words in _SPELLINGS.items() for word in (choice, *words.split())}


class _Entry(BaseModel):
    head: str
    relation: str
    tail: str
    decision: Choice | Literal["undecided"]
    id: str | None = None
    replaces: tuple[str, ...] = ()


class _Stamp(BaseModel):
    format: Literal["fedkg-decisions"]
    version: int


class _Entries(BaseModel):
    decisions: list[_Entry]


def read_decisions(paths: Sequence[Path | str] | Path | str, graph: Graph = _OWN_WORDS) -> Decisions:
    """The decisions of all the files together, on links as `graph` would have them."""
    files = [Path(paths)] if isinstance(paths, Path | str) else map(Path, paths)
    records = _standing(record for path in files for record in _read(path))
    opinions = defaultdict(set)
    for record in records:
        if record.decision != "undecided":
            opinions[graph.in_agreed_words(record.link)].add(record.decision)
    agreed: dict[str, frozenset[Triple]] = {
        choice: frozenset(link for link, held in opinions.items() if held == {choice}) for choice in CHOICES
    }
    disputed = frozenset(link for link, held in opinions.items() if len(held) > 1)
    return Decisions(**agreed, disputed=disputed, records=records)


def _standing(records: Iterable[Record]) -> tuple[Record, ...]:
    """Those that no other replaces. The order of the files makes no difference."""
    distinct = set(records)
    replaced = {(record.link, earlier) for record in distinct for earlier in record.replaces}
    return tuple(sorted(record for record in distinct if (record.link, record.id) not in replaced))


def _read(path: Path) -> Iterable[Record]:
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            from fedkg.graph.tables.workbook import open_sheets

            return _from_tables(path, open_sheets(path, None))
        case ".csv" | ".tsv":
            return _from_tables(path, [DelimitedTable(path)])
        case _:
            return _from_page(path)


def _default_id(path: Path, decision: str) -> str:
    """The page names a decision without an id in the same way, so both take it for one decision."""
    return f"{decision}-{path.stat().st_size}"


def _from_page(path: Path) -> Iterable[Record]:
    from fedkg.graph.documents.markup import parse_json

    document = parse_json(path, limits.read_bytes(path, limits.DOCUMENT_BYTES))
    try:
        version = _Stamp.model_validate(document).version
        if version > VERSION:
            raise InputError(
                f"{path}: format version {version} is newer than this fedkg reads. Upgrade fedkg."
            )
        entries = _Entries.model_validate(document).decisions
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        raise InputError(
            f"{path}: not a decisions file ({where or 'top level'}: {problem['msg']}). "
            "Save one from the review page."
        ) from error
    # Of two entries without ids on one link, the later counts.
    latest = {(Triple(entry.head, entry.relation, entry.tail), entry.id): entry for entry in entries}
    return [
        Record(link, entry.decision, entry.id or _default_id(path, entry.decision), entry.replaces)
        for (link, _), entry in latest.items()
    ]


def _from_tables(path: Path, tables: Sequence[Table]) -> list[Record]:
    reviewed = [(table, *header) for table in tables if (header := _header(table))]
    if not reviewed:
        raise InputError(
            f"{path}: has no columns head, relation, tail and decision. "
            "Add a column named decision to the list of suggestions, and fill it with accepted or rejected."
        )
    return [record for each in reviewed for record in _decided_rows(*each)]


def _header(table: Table) -> tuple[int, list[int]] | None:
    return next(((row, columns) for row, cells in table.rows() if (columns := _columns(cells))), None)


def _columns(header: list[str]) -> list[int] | None:
    """Those of head, relation, tail and decision. Ids go before labels, which can repeat."""
    keys = [fold(cell) for cell in header]
    wanted = (("headid", "head"), ("relation",), ("tailid", "tail"), _DECISION_HEADERS)
    places = [[keys.index(name) for name in names if name in keys] for names in wanted]
    return [each[0] for each in places] if all(places) else None


def _decided_rows(table: Table, header_row: int, columns: list[int]) -> Iterator[Record]:
    for row, cells in table.rows():
        *link, word = (table.text(cells[column]) if column < len(cells) else "" for column in columns)
        if row <= header_row or not word:
            continue
        place, decision = f"{table.place}, row {row}", _MEANINGS.get(fold(word))
        if decision is None:
            raise InputError(f"{place}: {word} is no decision. Write accepted or rejected, or nothing.")
        if not all(link):
            raise InputError(f"{place}: has a decision, and no whole link. Fill in head, relation and tail.")
        yield Record(Triple(*link), decision, _default_id(table.path, decision))
