"""Tell from a header which columns hold an item's id, label and links."""

import re
from collections.abc import Iterable, Iterator

from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Reading
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import ItemTable, LinkColumn
from fedkg.graph.tables.table import Row
from fedkg.graph.text import fold

_ITEM = (
    "(course|concept|topic|skill|standard|competency|lesson|module|unit|item|node|entity|(knowledge)?point"
    "|课程|知识点|概念|技能|节点|实体)"
)
_ID = (":id", f"{_ITEM}?(id|identifier|code|编号|代码|编码)")
_ROW_NUMBER = "index|no|number|序号"
_LABEL = (f"{_ITEM}?(name|title|名称|名|标题)", "label|shortname|preflabel", _ITEM)
_FOREIGN_ID = re.compile(r"(.+?)(?:[\s_\-]+[iI][dD][sS]?|(?<=[a-z])I[dD]s?|编号)")
_REQUISITE = re.compile(r"(strict)?(pre|co)req(?:uisite)?s?(?:ids?|courses?|codes?)?(number|count)?\d*")
_SAME_KIND = re.compile(
    r".*(prereq|coreq|requires|depend|parent|child|related|broader|narrower|partof|buildson|leadsto|precede"
    r"|follows|successor|predecessor|seealso|先修|先决|前置|前驱|前序|后继|后续|后置|依赖|父|上级|下级|相关|关联|包含|属于).*"
    r"|(pre|post|next|previous)" + _ITEM + r"?s?(ids?)?"
)
_OTHER_KIND = re.compile(r"(question|exercise|chapter)s?|题目|习题|试题|章节")
_ABOUT_LINKS = re.compile(r".*(count|notes?|text|description|type|level|数量|个数|说明|描述|类型|度)")


def find_items(header: Header, options: ReadOptions) -> ItemTable | None:
    if not (options.head or options.links or options.label) and (
        known := _moodle(header) or _curricular_analytics(header)
    ):
        return known
    label = header.choose(options.label, *_LABEL)
    item = header.column(options.head) if options.head else _find_id(header, label)
    named = [header.column(reference) for reference in options.links]
    if item is None or None in named or (options.label and label is None):
        return None
    others = [column for column in range(len(header.cells)) if column not in (item, label)]
    columns = [column for column in named if column is not None] or [
        column for column in others if _holds_links(header, column)
    ]
    links = tuple(link for column in columns for link in _link_columns(header, column, item))
    labels = () if label in (None, item) else (label,)
    if not links and not labels and header.keys[item] != ":id":
        return None
    return ItemTable(header, item, labels, links)


def _find_id(header: Header, label: int | None) -> int | None:
    """With several id columns, the item's own is the one whose values repeat least."""
    ids = [
        column
        for column, key in enumerate(header.keys)
        if any(re.fullmatch(pattern, key) for pattern in _ID)
        or (_FOREIGN_ID.fullmatch(header.names[column]) and not _SAME_KIND.fullmatch(key))
    ]
    if (plain := header.find(":id", "id")) is not None:
        return plain
    if ids:
        return max(ids, key=lambda column: len(set(header.values(column))))
    number = header.find(_ROW_NUMBER)
    return label if number is None or label is None else number


def _holds_links(header: Header, column: int) -> bool:
    key = header.keys[column]
    if _REQUISITE.fullmatch(key):
        return True
    values = {value.casefold() for value in header.values(column)}
    if _ABOUT_LINKS.fullmatch(key) or key.startswith("numberof") or values & {"yes", "true", "是"}:
        return False
    foreign = _FOREIGN_ID.fullmatch(header.names[column]) and not _is_alias(header, column)
    return bool(_SAME_KIND.fullmatch(key) or _OTHER_KIND.fullmatch(key) or foreign)


def _is_alias(header: Header, column: int) -> bool:
    """Another id of the item itself, such as its number in some other system."""
    values = header.values(column)
    return len(values) == len(header.sample) == len(set(values)) > 10


def _link_columns(header: Header, column: int, item: int) -> Iterator[LinkColumn]:
    key = header.keys[column]
    if requisite := _REQUISITE.fullmatch(key):
        relation = f"{'strict_' if requisite[1] else ''}{requisite[2]}requisite_of"
        if not requisite[3]:
            yield LinkColumn(column, relation, inward=True)
            return
        # A count, then one numbered column for each.
        for numbered in range(column + 1, len(header.keys)):
            if not header.keys[numbered].isdecimal():
                return
            yield LinkColumn(numbered, relation, inward=True, tally=column)
        return
    yield LinkColumn(column, _relation_name(header, column), kind=_kind(header, column, item))


def _relation_name(header: Header, column: int) -> str:
    """The same for "Builds on", "buildsOn" and "BUILDS_ON 2"."""
    title = re.sub(r"[\s_]*\d+$", "", header.names[column]) or header.title(column)
    return re.sub(r"[\s\-]+|(?<=[a-z])(?=[A-Z])", "_", title).casefold()


def _kind(header: Header, column: int, item: int) -> str:
    key = header.keys[column]
    other = _OTHER_KIND.search(key)
    if other and not _OTHER_KIND.search(header.keys[item]):
        return other[1] or other[0]
    foreign = _FOREIGN_ID.fullmatch(header.names[column])
    return foreign[1].casefold() if foreign and not _SAME_KIND.fullmatch(key) else ""


def _columns(header: Header, *patterns: str) -> list[int] | None:
    columns = [column for pattern in patterns if (column := header.find(pattern)) is not None]
    return columns if len(columns) == len(patterns) else None


def _moodle(header: Header) -> ItemTable | None:
    columns = _columns(header, "idnumber", "shortname", "parentidnumber", "crossreferenced.*", "isframework")
    if columns is None:
        return None
    item, label, parent, related, is_framework = columns

    def competencies(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
        for number, cells in rows:
            if cells[is_framework].strip().casefold() in ("1", "1.0", "true"):
                reading.skip(number, "it describes the framework, not a competency")
            else:
                yield number, cells

    links = LinkColumn(parent, "child_of"), LinkColumn(related, "related_to")
    return ItemTable(header, item, (label,), links, "Moodle competency framework", competencies)


def _curricular_analytics(header: Header) -> ItemTable | None:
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

    links = tuple(link for column in columns[4:] for link in _link_columns(header, column, item))
    return ItemTable(header, item, tuple(columns[1:4]), links, "Curricular Analytics", courses)
