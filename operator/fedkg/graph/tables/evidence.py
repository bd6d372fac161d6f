"""Measure what a table's columns hold: which could be its id, and how well the others refer to each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby
from statistics import median

from fedkg.graph import words
from fedkg.graph.tables.catalogue import Catalogue, Kind
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import LinkColumn, scope_of
from fedkg.graph.tables.keys import MOST_MERGED, Key, merged_share
from fedkg.graph.tables.link_columns import name_column
from fedkg.graph.tables.lists import is_nothing
from fedkg.graph.tables.table import filled, is_flag

_CELLS_TRIED = 200
_MOST_KEYS = 8
_LONGEST_ID = 120
_NUMBER = re.compile(r"[A-Z]?\d[\w./ ]{0,9}")
_SUBJECT = re.compile(r"[A-Za-z& ]{1,12}")


@dataclass
class Fit:
    """How a column's distinct cells refer to one key."""

    cells: int = 0
    listed: int = 0
    """Cells that name another row's item."""
    shaped: int = 0
    """Cells that name none, but hold an id of the same shape."""
    lost: int = 0
    """Cells with a name or a code that leads nowhere."""
    pure: int = 0
    """Cells with nothing but references, one of them listed."""
    sure: int = 0
    """Those, and cells with a listed code among words. A name may stand among words by chance."""
    lists: int = 0
    named: set[str] = field(default_factory=set)
    own: int = 0
    """Cells that name their own row."""

    @property
    def leads_somewhere(self) -> bool:
        return self.listed + self.shaped >= max(1, self.lost)

    @property
    def speaks_for_itself(self) -> bool:
        """Enough to make it a column of links, whatever its header."""
        return len(self.named) > 1 and self.sure >= max(
            0.6 * (self.cells - self.shaped), 2 * self.own, 0.3 * self.cells
        )


class Evidence:
    def __init__(self, header: Header, referred: Set[str]) -> None:
        self.header, self._referred, width = header, referred, len(header.cells)
        rows = (cells for number, cells in header.table.rows() if number > header.number)
        self.rows = [
            (cells + [""] * width)[:width] for cells in rows if filled(cells) and cells != header.cells
        ]
        self._texts: dict[int, list[str]] = {}
        self._ids: dict[Key, list[str]] = {}
        self._catalogues: dict[Key, Catalogue] = {}
        self._tried: dict[tuple[int, int | None], list[int]] = {}

    def texts(self, column: int) -> list[str]:
        if column not in self._texts:
            self._texts[column] = [self.header.table.text(cells[column]) for cells in self.rows]
        return self._texts[column]

    @cached_property
    def used(self) -> list[int]:
        return [at for at in range(len(self.header.cells)) if any(cells[at].strip() for cells in self.rows)]

    def ids(self, key: Key) -> list[str]:
        if key not in self._ids:
            parts = zip(*map(self.texts, key.columns), strict=True)
            self._ids[key] = [key.joint.join(filter(None, each)) if each[-1] else "" for each in parts]
        return self._ids[key]

    def distinct(self, key: Key) -> float:
        return len(set(self.ids(key)) - {""}) / max(1, len(self.rows))

    def catalogue(self, key: Key) -> Catalogue:
        if key not in self._catalogues:
            self._catalogues[key] = Catalogue({name: name for name in self.ids(key) if name})
        return self._catalogues[key]

    def label(self, key: Key, taken: Sequence[int] = ()) -> int | None:
        """A column that is called a name and tells rows apart. Else the words right after a code."""
        free = [at for at in self.used if at not in (*key.columns, *taken) and self._holds_words(at)]
        named = [at for at in self.header.matching(*words.LABEL) if at in free]
        own = name_column(self.header, key.columns[-1])
        if own is not None and own in free and self.distinct(Key((own,))) >= self.distinct(key) / 4:
            return own
        if named:
            most = max(self.distinct(Key((at,))) for at in named)
            best = next(at for at in named if self.distinct(Key((at,))) >= most / 2)
            # A column of courses does not name the topics within them.
            if self.header.says(best, *words.LABEL[:2]) or most >= self.distinct(key) / 2:
                return best
        after = max(key.columns) + 1
        if after in free and not words.is_known(self.header.keys[after]) and not self.catalogue(key).named:
            is_code = self._mostly(after, re.compile(r"[!-~]*\d[!-~]*"))
            return None if is_code or self.distinct(Key((after,))) < 0.8 * self.distinct(key) else after
        return None

    def merged(self, key: Key, taken: Sequence[int] = ()) -> float:
        label = self.label(key, taken)
        return 0 if label is None else merged_share(self.ids(key), self.texts(label))

    def keys(self, taken: Sequence[int]) -> list[Key]:
        """The columns, and pairs of them, that could be the id. Those that are called so come first."""
        called = self.header.matching(*words.ID[:3], ".+id", words.ID[3], *words.LABEL)
        columns = [
            at for at in dict.fromkeys([*called, *self.used]) if at not in taken and self._could_be_ids(at)
        ]
        columns = [
            at for at in columns if sum(map(bool, self.texts(at))) > len(self.rows) / 2 or at in called
        ]
        varied = [at for at in columns if len(set(self.texts(at))) > 1 or at in called or len(columns) == 1]
        singles = [Key((at,)) for at in varied[:_MOST_KEYS]]
        pairs = [pair for key in singles for pair in self._pairs(key, columns, taken)]
        pairs.sort(key=lambda pair: not self._are_subject_and_number(*pair.columns))
        return singles + pairs[:_MOST_KEYS]

    def _are_subject_and_number(self, scope: int, column: int) -> bool:
        return self._mostly(column, _NUMBER) and self._mostly(scope, _SUBJECT)

    def _pairs(self, key: Key, columns: Sequence[int], taken: Sequence[int]) -> Iterator[Key]:
        [column] = key.columns
        if not self._mostly(column, _NUMBER) and self.merged(key, taken) <= MOST_MERGED:
            return
        for scope in sorted(columns, key=lambda at: abs(at - column + 0.5)):
            if scope > column and scope + 1 in taken and len(columns) > 2 and column > min(columns):
                continue  # The subject of a prerequisite, not of the row.
            values = self.texts(scope)
            subjects = self._are_subject_and_number(scope, column)
            in_blocks = 1 < len(set(values)) == sum(1 for _ in groupby(values)) < len(values)
            restarts = self.distinct(key) < 1 and (in_blocks or self.merged(key, taken) > MOST_MERGED)
            if scope != column and (subjects or (restarts and len(set(values)) <= len(values) / 2)):
                yield Key((scope, column), self.joint(scope) if subjects else " ")

    def joint(self, scope: int) -> str:
        """What the cells of links put between a subject and a number."""
        subjects = set(self.texts(scope))
        cells = (cell for at in self.header.matching(words.LINK) for cell in self.texts(at) if cell)
        codes = (
            code
            for cell in chain(cells, self._referred)
            for code in re.findall(r"\b([A-Za-z&]+)([ .\-_]?)\d", cell)
        )
        joints = Counter(joint for subject, joint in codes if subject in subjects)
        return max(joints, key=joints.__getitem__, default=" ")

    def fit(self, key: Key, link: LinkColumn, *, quickly: bool = False) -> Fit:
        """`quickly` gives up on a column whose first cells name nothing."""
        fit, known, ids = Fit(), self.catalogue(key), self.ids(key)
        for row in self._cells_to_try(link):
            cells = self.rows[row]
            found = [mention for _, mention in link.mentions(cells, known, scope_of(key, cells))]
            listed = {mention.text for mention in found if mention.is_listed}
            kinds = {mention.kind for mention in found}
            fit.cells += bool(found)
            fit.own += listed == {ids[row]}
            fit.lists += len(listed) > 1
            if listed - {ids[row]}:
                fit.listed += 1
                is_pure = not kinds & {Kind.NAME, Kind.PROSE}
                fit.pure += is_pure
                fit.sure += is_pure or not (known.named or known.numbered)
                fit.named |= listed
            elif Kind.UNLISTED_ID in kinds:
                fit.shaped += 1
            elif not listed:
                # Beside codes, words such as "high-school algebra" are a remark and no broken link.
                names = (each.text for each in found if each.kind == Kind.NAME)
                fit.lost += any(
                    known.named or re.search(r"\d\d", name) or not known.codes.are_usual for name in names
                )
            if quickly and fit.cells >= 20 and fit.sure < 3:
                break
        return fit

    def _cells_to_try(self, link: LinkColumn) -> list[int]:
        if (link.column, link.scope) not in self._tried:
            texts = self.texts(link.column)
            # In a small table, the same number may mean something else in each course.
            distinct = {
                text if len(texts) > _CELLS_TRIED else row: row for row, text in enumerate(texts) if text
            }
            rows = [row for row in distinct.values() if not is_nothing(texts[row])]
            self._tried[link.column, link.scope] = rows[:: 1 + len(rows) // _CELLS_TRIED]
        return self._tried[link.column, link.scope]

    def holds_figures(self, column: int) -> bool:
        return self._mostly(column, re.compile(r"\d+(\.\d+)?"))

    def could_be_links(self, key: Key, column: int) -> bool:
        """Figures may be links if they refer to a true id, and some item has none, as the first must."""
        return not self.holds_figures(column) or (self.distinct(key) > 0.9 and not all(self.texts(column)))

    def names_by_chance(self, key: Key, column: int) -> bool:
        """Credits or hours seem to name items that are numbered from 1, or within a subject."""
        if not self.holds_figures(column):
            return False
        ids = set(self.ids(key))
        small = sum(f"{number}" in ids or f"{number}.0" in ids for number in range(11))
        return not self.catalogue(key).numbered or small >= min(3, len(ids))

    def _mostly(self, column: int, pattern: re.Pattern[str]) -> bool:
        values = self.header.values(column)
        return sum(1 for value in values if pattern.fullmatch(value)) > 0.8 * len(values)

    def _holds_words(self, column: int) -> bool:
        return not self._mostly(column, re.compile(r"[\W\d]*|\w+://.*"))

    def _could_be_ids(self, column: int) -> bool:
        values = self.header.values(column)
        measures = self._mostly(column, re.compile(r"-?\d+\.\d{5,}(e-?\d+)?"))
        answers = is_flag(values) and not self.holds_figures(column)
        return bool(values) and median(map(len, values)) <= _LONGEST_ID and not (measures or answers)
