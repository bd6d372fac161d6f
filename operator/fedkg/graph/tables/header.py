"""A table's columns, and which row names them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.reading import Reading
from fedkg.graph.tables.table import Row, Table, filled
from fedkg.graph.text import clean, fold, shape

ENOUGH_TO_JUDGE = 8
_SAMPLE_ROWS = 2000
_HEADER_ROWS = 30
_FIELD = re.compile(r"\w+(_(?i:id|code|name|title)|[a-z](Id|ID|Code|Name))s?")
_NEO4J_ID = re.compile(r"[^:]*:((?:start_|end_)?id)(?:\((.*)\))?(?:\{.*\})?", re.IGNORECASE)
_NEO4J_TYPE = re.compile(r"(?<=.):(string|int|long|float|double|boolean)(\[\])?$", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """With no header, `number` is that of the last row above the data and `cells` are empty."""

    table: Table
    number: int
    cells: list[str]
    sample: Sequence[Row]
    """The first rows below."""

    @cached_property
    def names(self) -> list[str]:
        return [_NEO4J_TYPE.sub("", clean(cell)) for cell in self.cells]

    @cached_property
    def keys(self) -> list[str]:
        """The names as `words` matches them. Neo4j's keep their colon."""
        return [
            f":{fold(neo4j[1])}" if (neo4j := _NEO4J_ID.fullmatch(name)) else words.key_of(name)
            for name in self.names
        ]

    @cached_property
    def used(self) -> list[int]:
        """The columns with something in the first rows."""
        return [column for column in range(len(self.cells)) if self.values(column)]

    @cached_property
    def _values(self) -> dict[int, list[str]]:
        return {}

    def values(self, column: int) -> list[str]:
        """What the first rows hold in a column, without the empty cells."""
        if column not in self._values:
            cells = (cells[column] for _, cells in self.sample if column < len(cells))
            self._values[column] = list(filter(None, map(clean, cells)))
        return self._values[column]

    def recurs(self, column: int) -> bool:
        return self.names[column] in self.values(column)

    def matching(self, *patterns: str) -> list[int]:
        return words.matching(self.keys, *patterns)

    def find(self, *patterns: str) -> int | None:
        return next(iter(self.matching(*patterns)), None)

    def says(self, column: int, *patterns: str) -> bool:
        return any(re.fullmatch(pattern, self.keys[column]) for pattern in patterns)

    def column(self, reference: str | None) -> int | None:
        """The column that a mapping names."""
        if not reference:
            return None
        folded = [fold(name) for name in self.names]
        for names, wanted in ((self.names, reference), (folded, fold(reference))):
            if wanted in names:
                return names.index(wanted)
        if reference.isdecimal() and 1 <= int(reference) <= len(self.cells):
            return int(reference) - 1
        return None

    def columns(self, reference: str) -> tuple[int, ...]:
        """One column, or the two of A+B. None at all if the table lacks one."""
        parts = [reference] if self.column(reference) is not None else reference.split("+", 1)
        found = tuple(column for part in parts if (column := self.column(part.strip())) is not None)
        return found if len(found) == len(parts) else ()

    def reference(self, column: int) -> str:
        """How a mapping names a column."""
        return self.names[column] if self.column(self.names[column]) == column else str(column + 1)

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def describe(self, layout: str, roles: dict[str, Sequence[int]], also_used: Sequence[int] = ()) -> str:
        """The layout in words, with what each column is read as."""
        taken = {column for columns in roles.values() for column in columns}.union(also_used)
        roles = roles | {"not used": [column for column in self.used if column not in taken]}
        parts = (f"{role}: {', '.join(map(self.title, each))}" for role, each in roles.items() if each)
        return f"{self.table.format}; {layout} ({'; '.join(parts)})"

    def id_space(self, column: int) -> str:
        """What to put before a column's ids: Neo4j lets each kind of node number its own."""
        neo4j = _NEO4J_ID.fullmatch(self.names[column])
        return f"{neo4j[2]}:" if neo4j and neo4j[2] else ""

    def body(self, reading: Reading, least: int) -> Iterator[Row]:
        """The rows below, as wide as the header. One with under `least` cells, or too many, is refused."""
        width = len(self.cells)
        for row in self.table.rows():
            number, cells = row
            if number > self.number and len(cells) == width and cells != self.cells:
                yield row
            elif not (used := filled(cells)) or (number == self.number and any(self.cells)):
                continue
            elif number <= self.number:
                reading.skip(number, "above the table")
            elif cells == self.cells:
                reading.skip(number, "the header again")
            elif cells[0].startswith("#") and len(cells) < max(least, 2):
                reading.skip(number, "a comment")
            elif self.table.can_be_ragged and (len(cells) < least or used[-1] >= width):
                raise self.ragged(number, len(cells))
            else:
                yield number, (cells + [""] * width)[:width]

    def ragged(self, number: int, count: int) -> InputError:
        cure = (
            "Fill in the row, or delete it"
            if count < len(self.cells)
            else "Put quotation marks around a name that holds the separator, or remove the extra cells"
        )
        return InputError(
            f"{self.table.place}, row {number}: {count} {'cell' if count == 1 else 'cells'} "
            f"where the table has {len(self.cells)} columns. {cure}."
        )


def find_headers(table: Table, references: Sequence[str] = ()) -> list[Header]:
    """The ways to take the table's top, the likeliest first. A mapping may have named some `references`."""
    top = list(islice((row for row in table.rows() if filled(row[1])), _SAMPLE_ROWS))
    rows = [
        Header(table, number, cells, [row for row in top[place + 1 :] if row[1] != cells])
        for place, (number, cells) in enumerate(top[:_HEADER_ROWS])
    ]
    if named := [reference for reference in references if not re.fullmatch(r"[\d+]+", reference)]:
        return [header for header in rows if all(map(header.columns, named))][:1]
    if known := max(_of_known_words(rows), key=lambda each: each[0], default=None):
        return [known[1]]
    if not top:
        return []
    # Titles have one cell, and so have the rows of a staggered outline.
    wide = [place for place, (_, cells) in enumerate(top) if len(filled(cells)) > 1]
    data = top[wide[0] :] if wide else top
    bare = Header(table, data[0][0] - 1, [""] * max(filled(cells)[-1] + 1 for _, cells in data), data)
    usual = Counter(len(filled(cells)) for _, cells in data).most_common(1)[0][0]
    first = next((row for row in rows if row.number > bare.number and len(filled(row.cells)) >= usual), None)
    if first is None or not first.sample or not wide:
        return [bare]
    if first.names == [str(column) for column in range(len(first.cells))] and _is_above_names(first):
        return [first]
    if references or _is_like_the_rest(first):
        return [bare]
    return [first] if _must_be_header(first) else [bare, first]


def _of_known_words(rows: Sequence[Header]) -> Iterator[tuple[int, Header]]:
    """Rows of known words, with their count. Only titles may stand above one: lower down, they are data."""
    widest = 0
    for header in rows:
        columns = filled(header.cells)
        fresh = [column for column in columns if not header.recurs(column)]
        relation = header.find(*words.RELATION) in fresh
        if relation or len(fresh) > 2 or fresh == columns:
            known = sum(
                words.is_known(header.keys[at]) or bool(_FIELD.fullmatch(header.names[at]))
                for at in (columns if relation else fresh)
            )
            beyond_chance = header.sample and (len(columns) > 3 or relation) and known > len(columns) / 2
            if known > 1 and (len(columns) > widest or beyond_chance):
                yield known, header
        elif len(columns) > 2:
            return
        widest = max(widest, len(columns))


def _is_above_names(first: Header) -> bool:
    """pandas calls unnamed columns 0, 1 and 2."""
    return not any(value.isdecimal() for column in (0, 1) for value in first.values(column))


def _is_like_the_rest(first: Header) -> bool:
    columns = filled(first.cells)
    if any(
        re.search(r"\d", first.names[at]) and shape(first.names[at]) in _shapes(first, at) for at in columns
    ):
        return True
    below = {value for column in first.used for value in first.values(column)}
    return sum(first.names[column] in below for column in columns) > len(columns) // 4


def _must_be_header(first: Header) -> bool:
    """Its names are nowhere else in the table. That is rare for a link, except in a small table."""
    columns, rows = filled(first.cells), len(first.sample)
    if len(columns) > 3 or first.find(words.SURELY_RELATION) is not None:
        return True
    numbered = [at for at in columns if first.values(at) and all("9" in each for each in _shapes(first, at))]
    if len(columns) == 2:
        uses = Counter(value for column in columns for value in first.values(column))
        alone = sum(all(uses[clean(cell)] < 2 for cell in cells) for _, cells in first.sample)
        return bool(numbered) or (rows >= ENOUGH_TO_JUDGE and alone <= rows / 20)
    # Tab-separated triples usually come without a header. Other tables usually have one, in any language.
    relations = len(set(first.values(columns[1])))
    unlike = rows >= ENOUGH_TO_JUDGE and (relations <= rows / 3 or relations == rows)
    return not first.table.format.startswith("tab") and (unlike or (rows > 2 and len(numbered) > 1))


def _shapes(header: Header, column: int) -> set[str]:
    return set(map(shape, header.values(column)))
