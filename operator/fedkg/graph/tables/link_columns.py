"""What a header says about a column of links: its relation, its direction, and the kind of thing it lists."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fedkg.graph import words
from fedkg.graph.reading import UNNAMED_RELATION
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import PREREQUISITE, LinkColumn
from fedkg.graph.tables.table import is_flag

FOREIGN_ID = re.compile(r"(.+?)(?:[\s_\-]+[iI][dD][sS]?|(?<=[a-z])I[dD]s?|编号)")
_ROLE = re.compile(r"(pre|co|anti)-?req\w*", re.IGNORECASE)
_IN_TEMPLATES = {
    "(前置|先修|先决|前驱|前序).*": (PREREQUISITE, True),
    "后置.*|后续.*|后继.*": (PREREQUISITE, False),
    "关联(知识点|节点)?|相关知识点": ("related_to", False),
}


def called_links(header: Header) -> list[int]:
    """The columns whose headers speak of links between the table's own items."""
    return [
        column
        for column in header.matching(f"{words.LINK}|{words.REQUISITE}")
        if header.says(column, words.REQUISITE) or not header.says(column, words.ABOUT_LINKS)
        if _counted(header, column) or not _only_flags(header, column)
    ]


def _only_flags(header: Header, column: int) -> bool:
    """Among numbered items, a column of 0 and 1 may name the first."""
    values = header.values(column)
    return is_flag(values) and not all(value[0].isdecimal() for value in values)


def link_columns(header: Header, column: int, *, outline: bool = False) -> Iterator[LinkColumn]:
    requisite = re.fullmatch(words.REQUISITE, header.keys[column])
    template = next((each for word, each in _IN_TEMPLATES.items() if header.says(column, word)), None)
    if requisite:
        relation = f"{'strict_' if requisite[1] else ''}{requisite[2] or 'pre'}requisite_of"
        link = LinkColumn(
            column, relation, inward=True, role=_role(header, column), label=name_column(header, column)
        )
        counted = _counted(header, column)
        yield from [replace(link, column=at, tally=column) for at in counted] or [link]
    elif header.says(column, ".*pre(/co)?req.*") and not header.says(column, ".*(of|for|to)"):
        yield LinkColumn(column, PREREQUISITE, inward=True)
    elif outline and template:
        yield LinkColumn(column, *template)
    else:
        yield LinkColumn(column, _relation_name(header, column), label=name_column(header, column))


def _counted(header: Header, column: int) -> list[int]:
    """The numbered columns that follow a count of prerequisites."""
    numbered = []
    if header.says(column, ".*(number|count)"):
        for at in range(column + 1, len(header.keys)):
            if not header.keys[at].isdecimal():
                break
            numbered.append(at)
    return numbered


def _role(header: Header, column: int) -> int | None:
    roles = (at for at in header.used if at != column and all(map(_ROLE.fullmatch, header.values(at))))
    return next(roles, None)


def name_column(header: Header, column: int) -> int | None:
    """As `unit` or `unit_name` is to `unit_id`."""
    stem = re.sub(f"{words.ID_ENDING}$", "", header.keys[column])
    named = header.matching(f"{re.escape(stem)}{words.NAME_ENDING}?") if stem else []
    return next((at for at in named if header.keys[at] != header.keys[column]), None)


def _relation_name(header: Header, column: int) -> str:
    """The same for "Builds on", "buildsOn" and "BUILDS_ON 2"."""
    title = re.sub(r"[\s_]*\d+$|^[a-z]+:(?=[a-z])", "", header.names[column])
    return re.sub(r"[\s\-]+|(?<=[a-z])(?=[A-Z])", "_", title).casefold() or UNNAMED_RELATION


def other_kind(header: Header, column: int, item: int) -> str:
    """What the column lists if not the table's own items, such as "chapter"."""
    other = re.search(words.OTHER_KIND, header.keys[column])
    listing = header.says(column, words.OTHER_KIND, words.LINK) or FOREIGN_ID.fullmatch(header.names[column])
    if other and listing and not re.search(words.OTHER_KIND, header.keys[item]):
        return "" if header.says(column, words.BEFORE, words.ABOUT_LINKS) else other[1] or other[0]
    foreign = FOREIGN_ID.fullmatch(header.names[column])
    return foreign[1].casefold() if foreign and not header.says(column, words.LINK) else ""
