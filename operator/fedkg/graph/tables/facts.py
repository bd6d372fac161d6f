"""The columns that give an item's description, type and level."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from fedkg.graph import words
from fedkg.graph.levels import level_of
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header


@dataclass(frozen=True)
class Facts:
    columns: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """By field of `Item`. A level may be a year in one column and a term in another."""
    remarks: tuple[str, ...] = ()

    def read(self, reading: Reading, number: int, entity: str, cells: list[str]) -> None:
        if self.columns:
            texts = {
                fact: " term ".join(filter(None, (cells[at].strip() for at in columns)))
                for fact, columns in self.columns.items()
                if cells[columns[0]].strip()  # Without its year, a second term would pass for a second year.
            }
            reading.describe(number, entity, **texts)


def find_facts(header: Header, options: ReadOptions, taken: Collection[int], of: str = "") -> Facts:
    """`of` is what the headers start with, where a row describes both ends of a link."""
    columns: dict[str, tuple[int, ...]] = {}
    remarks = []
    for fact, patterns in words.FACTS.items():
        found = header.matching(*(f"{of}({pattern})" for pattern in patterns))
        found = [at for at in found if at not in taken and at in header.used]
        if (named := getattr(options, fact)) and not of:
            found = list(header.columns(named))
        elif fact == "level":
            usable = [at for at in found if _holds_levels(header, at)]
            if found and not usable:
                remarks.append(f"{header.title(found[0])} holds no grades, ages, years or terms: no levels")
            terms = [at for at in found if at not in usable[:1] and header.says(at, patterns[-1])]
            found = usable and usable[:1] + terms[:1]
        else:
            found = found[:1]
        if found:
            columns[fact] = tuple(found)
    return Facts(columns, tuple(remarks))


def _holds_levels(header: Header, column: int) -> bool:
    values = header.values(column)
    return sum(level_of(value) is not None for value in values) > len(values) / 2
