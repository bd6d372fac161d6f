"""Choose the ends and the relation of a table with one link in each row."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import combinations

from fedkg.graph import words
from fedkg.graph.options import ReadOptions, Unclear
from fedkg.graph.tables.edges import EdgeTable, End
from fedkg.graph.tables.facts import find_facts
from fedkg.graph.tables.header import ENOUGH_TO_JUDGE, Header
from fedkg.graph.tables.items import PREREQUISITE
from fedkg.graph.tables.keys import MOST_MERGED, merged_share
from fedkg.graph.tables.table import filled, is_flag
from fedkg.graph.trees import CHILD_OF

# Gephi's Type column, in each of its languages, says only whether a link has a direction.
_DIRECTION = re.compile(
    r"(un|non[ -]|no |não[ -]|не|ne)?(directed|orientée?|dirigid[ao]|direcionad[ao]|gerichtet"
    r"|ориентированн\w+|orientovan\w+)|mixed|mutual|[有无無]向的?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\W\d]*(e-?\d+)?")
_TIME = re.compile(r"\d{1,4}([/-])\d\d?\1\d{1,4}.*|\d\d?:\d\d.*")


def edges_by_name(header: Header, options: ReadOptions, listed: Set[str]) -> EdgeTable | None:
    """Only words can say which end is the head. `listed` are the ids of the graph's other tables."""
    head, tail = next(_called_ends(header, listed), (None, None))
    if options.head and (column := header.column(options.head)) is not None:
        head = head if head and head.column == column else End(column)
    if options.tail and (column := header.column(options.tail)) is not None:
        tail = tail if tail and tail.column == column else End(column)
    relation = header.column(options.relation) if options.relation else header.find(words.SURELY_RELATION)
    if not (head or tail) and relation is not None and not is_flag(header.values(relation) or ["x"]):
        others = [column for column in filled(header.cells) if column != relation]
        pair = others if len(others) == 2 else _overlapping(header, others)
        head, tail = (End(pair[0]), End(pair[1])) if pair else (None, None)
    if head is None or tail is None or head.column == tail.column:
        return None
    return _with_relation(EdgeTable(header, head, None, tail), options)


def _called_ends(header: Header, listed: Set[str]) -> Iterator[tuple[End, End]]:
    for head_word, tail_word in words.ENDS:
        head, tail = _end(header, head_word, listed), _end(header, tail_word, listed)
        if not head or not tail or any(map(_TIME.fullmatch, header.values(head.column)[:1])):
            continue
        # A table of items may have a column for their parents and one for their children.
        gaps = min(len(header.values(end.column)) for end in (head, tail)) < 0.9 * len(header.sample)
        if not (gaps and header.says(tail.column, f"({words.PARENT}).*") and len(header.used) > 2):
            yield head, tail
    for head_word, tail_word in (("source", "target"), ("from", "to"), ("head", "tail")):
        for column in header.matching(f"{head_word}.+"):
            twin = tail_word + header.keys[column].removeprefix(head_word)
            if twin in header.keys and not header.says(column, ".*(date|time|year|type|url)"):
                yield End(column), End(header.keys.index(twin))


def _end(header: Header, word: str, listed: Set[str]) -> End | None:
    names = header.matching(f"{word}({words.NAME_ENDING}|label)", word)
    columns = [*header.matching(f"{word}{words.ID_ENDING}"), *reversed(names), *header.matching(f"{word}uri")]
    if not columns:
        return None
    column = max(columns, key=lambda at: (len(listed & set(header.values(at))), bool(header.values(at))))
    label = next((at for at in names if at != column), None)
    return End(column, label, find_facts(header, ReadOptions(), [column], of=word))


def _with_relation(table: EdgeTable, options: ReadOptions) -> EdgeTable:
    header, ends = table.header, (table.head.column, table.tail.column)
    only = header.column(options.only)
    rest = [at for at in header.used if at not in (*table.head.columns, *table.tail.columns, only)]
    rest = [at for at in rest if not all(map(_DIRECTION.fullmatch, header.values(at)))]
    # Between its ends, a column of 0 and 1 is two relations by number.
    flags = [at for at in rest if is_flag(header.values(at)) and not min(ends) < at < max(ends)]
    if only is None and not options.relation:
        only = next((at for at in flags if header.says(at, words.FLAG)), None)
    table = replace(table, only=only)
    if options.relation:
        return replace(table, relation=header.column(options.relation))
    for column in header.matching(*words.RELATION):
        if column in rest and column not in flags:
            if not _are_names(header, column, ends, called=header.says(column, *words.RELATION[:4])):
                return replace(table, relation=column)
            if header.says(column, *words.RELATION[:4]):
                raise _unclear(header, "its relations look like names", [_mapping(header, *ends)])
    if header.says(table.tail.column, f"({words.PARENT}).*"):
        return replace(table, fixed_relation=CHILD_OF)
    if header.says(table.head.column, "prereq.*") and not options.head:
        return replace(table, fixed_relation=PREREQUISITE)
    unknown = [at for at in rest if at != only and not header.says(at, words.DETAIL)]
    doubtful = [at for at in unknown if _could_be_relations(header, at) or (at in flags and len(rest) == 1)]
    if doubtful and not options.tail and header.keys[ends[0]] != ":startid":
        role = "only" if doubtful[0] in flags else "relation"
        proposals = [_mapping(header, *ends, **{role: doubtful[0]}), _mapping(header, *ends)]
        raise _unclear(
            header, "cannot tell whether another column says what kind of link a row is", proposals
        )
    return table


def bare_edges(header: Header) -> EdgeTable | None:
    """Two or three columns whose headers, if there are any, say nothing."""
    shapes = [tuple(filled(cells)) for _, cells in header.sample]
    columns = max(set(shapes), key=lambda shape: (shapes.count(shape), len(shape) == 3), default=())
    has_header = any(name and not name.isdecimal() for name in header.names)
    if not any(header.cells):
        header = replace(header, cells=[""] * (max(columns, default=0) + 1))
    if len(columns) == 2 and not has_header:
        wider = sum(len(shape) > 2 for shape in shapes)
        is_pairs = _overlapping(header, columns) or _are_many_to_many(header, *columns)
        return EdgeTable(header, End(columns[0]), None, End(columns[1])) if is_pairs and not wider else None
    if len(columns) != 3:
        return None
    first, middle, last = columns
    if (
        is_flag(header.values(last))
        and header.says(last, words.FLAG)
        and _overlapping(header, (first, middle))
    ):
        return EdgeTable(header, End(first), None, End(middle), only=last)
    if has_header or _are_names(header, middle, (first, last), called=False):
        return None
    heads, middles, tails = (header.values(column) for column in columns)
    # Courses with a title or credits and their prerequisites, of which the first courses have none.
    is_own = len(set(middles)) == len(middles) or _holds_figures(header, middle)
    if is_own and len(tails) < len(heads) == len(set(heads)) and set(tails) <= set(heads):
        return None
    # Between a code and its name, a figure is its credits.
    if (
        _holds_figures(header, middle)
        and not _holds_figures(header, first)
        and not _overlapping(header, (first, last))
    ):
        return None
    return EdgeTable(header, End(first), middle, End(last))


def joining_edges(header: Header, listed: Set[str]) -> EdgeTable | None:
    """Two columns that both hold ids of other tables."""
    columns = header.used
    if len(columns) == 2 and header.find(*words.LABEL[:2], words.LINK) is None:
        shares = [
            sum(value in listed for value in header.values(at)) / len(header.values(at)) for at in columns
        ]
        if min(shares) > 0.8:
            return EdgeTable(header, End(columns[0]), None, End(columns[1]))
    return None


def edge_proposals(header: Header) -> list[ReadOptions]:
    """Mappings for columns that hold the same names, or for three of which the middle could be relations."""
    columns = header.used
    pair = _overlapping(header, columns)
    if not pair and len(columns) == 3 and _could_be_relations(header, columns[1]):
        pair = [columns[0], columns[2]]
    if not pair:
        return (
            [_mapping(header, *columns)] if len(columns) == 2 and _are_many_to_many(header, *columns) else []
        )
    rest = [column for column in columns if column not in pair]
    marked = [_mapping(header, *pair, only=at) for at in rest if is_flag(header.values(at))]
    named = [_mapping(header, *pair, relation=at) for at in rest if _could_be_relations(header, at)]
    head, tail = map(header.reference, pair)
    # A header names the relation of its column.
    listed = (
        ReadOptions(head=head, links=[tail]) if header.names[pair[1]] else ReadOptions(head=head, tail=tail)
    )
    return [*named[:1], *marked[:1], listed]


def has_relations(header: Header) -> bool:
    """Three columns, of which the middle could say how the others are linked."""
    columns = header.used
    return (
        len(columns) == 3
        and _could_be_relations(header, columns[1])
        and (len(header.values(columns[2])) == len(header.sample))
    )


def _overlapping(header: Header, columns: Sequence[int]) -> list[int]:
    """The two columns that share most names, without being copies."""

    def shared(pair: tuple[int, int]) -> float:
        one, other = (header.values(column) for column in pair)
        both = len(set(one) & set(other))
        same = sum(a == b for a, b in zip(one, other, strict=False))
        return both if both >= min(len(set(one)), len(set(other))) / 10 and same <= len(one) / 2 else 0

    named = [at for at in columns if not is_flag(header.values(at)) or len(columns) == 2]
    # Small numbers are in many columns by chance, so they count only in a narrow table.
    named = [at for at in named if len(columns) <= 3 or not _holds_figures(header, at)][:20]
    best = max(combinations(named, 2), key=shared, default=None)
    return list(best) if best and shared(best) else []


def _are_many_to_many(header: Header, one: int, other: int) -> bool:
    """Not a list of ids with their names, nor of names with a figure each."""
    heads, tails = header.values(one), header.values(other)
    if len(heads) != len(tails) or _holds_figures(header, one) != _holds_figures(header, other):
        return False
    return max(merged_share(heads, tails), merged_share(tails, heads)) > MOST_MERGED


def _holds_figures(header: Header, column: int) -> bool:
    return all(map(_FIGURE.fullmatch, header.values(column)))


def _could_be_relations(header: Header, column: int) -> bool:
    values = header.values(column)
    few = len(set(values)) <= max(1, min(50, len(values) / 2)) and len(values) > len(header.sample) / 2
    return few and not _holds_figures(header, column) and not is_flag(values)


def _are_names(header: Header, column: int, ends: Sequence[int], *, called: bool) -> bool:
    """Relations are few, and are not the things that they link."""
    values = header.values(column)
    relations, (heads, tails) = set(values), (set(header.values(end)) for end in ends)
    many = len(relations) > min(len(heads), len(tails)) / 2
    if len(relations) > 3 and many and len(relations & (heads | tails)) > len(relations) / 3:
        return True
    if called or len(values) < ENOUGH_TO_JUDGE:
        return False
    weights = all(re.fullmatch(r"-?\d*\.\d+", value) for value in relations)
    return weights or len(relations) > max(6, 0.6 * len(values)) or len(relations) > max(20, 2 * len(tails))


def _mapping(header: Header, head: int, tail: int, **others: int) -> ReadOptions:
    columns = {"head": head, "tail": tail, **others}
    return ReadOptions.model_validate({role: header.reference(column) for role, column in columns.items()})


def _unclear(header: Header, cause: str, proposals: Sequence[ReadOptions]) -> Unclear:
    return Unclear(f"{header.table.place}: {cause}. Give a mapping.", proposals)
