"""The exports of programs whose columns are fixed."""

from collections.abc import Iterable, Iterator

from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Reading
from fedkg.graph.tables.facts import find_facts
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import COREQUISITE, PREREQUISITE, ItemTable, LinkColumn
from fedkg.graph.tables.keys import Key
from fedkg.graph.tables.table import Row, is_flag
from fedkg.graph.text import fold
from fedkg.graph.trees import CHILD_OF

_MOODLE_COLUMNS = 14


def find_export(header: Header, options: ReadOptions) -> ItemTable | None:
    return _moodle(header, options) or _curricular_analytics(header, options)


def _columns(header: Header, *patterns: str) -> list[int] | None:
    columns = [column for pattern in patterns if (column := header.find(pattern)) is not None]
    return columns if len(columns) == len(patterns) else None


def _moodle(header: Header, options: ReadOptions) -> ItemTable | None:
    columns = _columns(header, "idnumber", "shortname", "parentidnumber", "crossreferenced.*", "isframework")
    # Moodle translates its headers, and keeps their places.
    if len(header.cells) == _MOODLE_COLUMNS and header.values(12).count("1") == 1:
        has_scale = any(value.startswith("[") for value in header.values(6))
        if not columns and has_scale and is_flag(header.values(12)):
            columns = [1, 2, 0, 10, 12]
            options = options.over(ReadOptions(description="4"))
    if columns is None:
        return None
    item, label, parent, related, is_framework = columns

    def competencies(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
        for number, cells in rows:
            if cells[is_framework].strip().casefold() in ("1", "1.0", "true"):
                reading.skip(number, "it describes the framework, not a competency")
            else:
                yield number, cells

    links = LinkColumn(parent, CHILD_OF, open=True), LinkColumn(related, "related_to", open=True)
    facts = find_facts(header, options, columns)
    return ItemTable(
        header, Key((item,)), (label,), links, facts, "Moodle competency framework", competencies
    )


def _curricular_analytics(header: Header, options: ReadOptions) -> ItemTable | None:
    columns = _columns(
        header, "courseid", "prefix", "number", "coursename", "prerequisites", "corequisites", "strictco.*"
    )
    if columns is None:
        return None
    item = columns[0]

    def courses(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
        outcomes = False
        for number, cells in rows:
            section = fold(cells[item])
            outcomes = outcomes or section.endswith("learningoutcomes")
            if outcomes or section == "additionalcourses":
                reading.skip(number, "not a course")
            else:
                yield number, cells

    relations = PREREQUISITE, COREQUISITE, f"strict_{COREQUISITE}"
    links = tuple(LinkColumn(*each, inward=True) for each in zip(columns[4:], relations, strict=True))
    facts = find_facts(header, options, columns)
    return ItemTable(header, Key((item,)), tuple(columns[1:4]), links, facts, "Curricular Analytics", courses)
