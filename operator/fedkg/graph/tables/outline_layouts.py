"""Choose the columns that are the tiers of an outline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from fedkg.graph import words
from fedkg.graph.options import ReadOptions
from fedkg.graph.tables.evidence import Evidence
from fedkg.graph.tables.facts import find_facts
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import ItemTable
from fedkg.graph.tables.keys import MOST_MERGED, Key, merged_share
from fedkg.graph.tables.link_columns import called_links, link_columns, other_kind
from fedkg.graph.tables.outlines import Outline
from fedkg.graph.text import clean

_MOST = 0.9


def outline_table(header: Header, tiers: Sequence[int], options: ReadOptions) -> ItemTable:
    named = [column for reference in options.links for column in header.columns(reference)]
    columns = [column for column in named or called_links(header) if column not in tiers]
    evidence = Evidence(header, frozenset())
    links = [link for at in columns for link in link_columns(header, at, outline=True)]
    codes = [Key((at,)) for at in header.matching(*words.ID, ".+id") if at not in (*tiers, *columns)]
    codes = [key for key in codes if evidence.distinct(key) > _MOST]
    # A row's number is its id only if links refer to it.
    referred = [key for key in codes if any(evidence.fit(key, link).listed for link in links)]
    id_ = next(
        (
            key.columns[0]
            for key in [*referred, *codes]
            if key in referred or not evidence.catalogue(key).numbered
        ),
        None,
    )
    # Where rows share a place in the outline, their names or ids are one more tier.
    branches = list(Outline(tuple(tiers)).branches(header, evidence.rows))
    own = [at for at in [*header.matching(*words.LABEL[:2]), id_] if at is not None and at not in columns]
    below = [at for at in own if merged_share(branches, evidence.texts(at)) > MOST_MERGED]
    if not options.outline:
        tiers = [*tiers, *below[:1]]
    elif id_ in below:
        id_ = None
    links = [
        replace(link, open=id_ is None, kind=other_kind(header, link.column, tiers[-1])) for link in links
    ]
    facts = find_facts(header, options, [*tiers, *columns])
    return ItemTable(header, Outline(tuple(tiers), id=id_), (), tuple(links), facts, "an outline")


def evident_tiers(header: Header) -> tuple[int, ...]:
    """Columns that can be nothing but an outline: they are numbered as one, or staggered."""
    numbered = header.matching(words.NUMBERED_TIER)
    numbered = [at for at in numbered if not header.says(at, f".*{words.ID_ENDING}")] or numbered
    used = [column for column in numbered if column in header.used]
    if len(used) > 1 and (_nest(header, used, loosely=True) or _is_staggered(header, used)):
        before = [at for at in header.used if at < used[0] and header.says(at, words.TIER)]
        return (*(before if before and _nest(header, [*before, used[0]], loosely=True) else ()), *numbered)
    runs = (header.used[start:end] for start in range(3) for end in range(start + 8, start + 1, -1))
    return next((tuple(run) for run in runs if len(run) > 1 and _is_staggered(header, run)), ())


def nested_tiers(header: Header) -> tuple[int, ...]:
    """Columns of names that each divide the one before, in a table that has no other links."""
    named = sorted(at for at in header.matching(words.TIER) if at in header.used and _holds_names(header, at))
    chain: list[int] = []
    for column in header.matching(f".*({words.TIER}).*"):
        is_tier = not header.says(
            column, *words.FACTS["description"], *words.FACTS["type"], words.LINK, ".*(id|code)"
        )
        if is_tier and _holds_names(header, column) and (not chain or _nest(header, [chain[-1], column])):
            chain.append(column)
    if len(chain) > max(2, len(named)):
        return tuple(chain)
    for tiers in (named, sorted(named, key=lambda at: len(set(header.values(at))))):
        if len(tiers) > 1 and _nest(header, tiers):
            return tuple(tiers)
    columns = [column for column in header.used if _holds_names(header, column)]
    if len(columns) < 3 or columns != header.used or not _nest(header, columns):
        return ()
    # A book's author divides nothing, and a few relations between a few heads and their tails nest too.
    sizes = [len(set(header.values(column))) for column in columns]
    divide = all(lower > 1.2 * upper for upper, lower in pairwise(sizes))
    return tuple(columns) if divide and (len(columns) > 3 or sizes[1] > 5) else ()


def _cells(header: Header, columns: Sequence[int]) -> list[list[str]]:
    rows = ([clean(cells[at]) if at < len(cells) else "" for at in columns] for _, cells in header.sample)
    return [row for row in rows if any(row)]


def _holds_names(header: Header, column: int) -> bool:
    values = header.values(column)
    return sum(any(map(str.isalpha, value)) and "://" not in value for value in values) > len(values) / 2


def _is_staggered(header: Header, columns: Sequence[int]) -> bool:
    if sum(len(header.values(column)) for column in columns) > 1.2 * len(header.sample):
        return False
    rows = _cells(header, columns)
    if (
        len(rows) < max(3, 0.9 * len(header.sample))
        or sum(sum(map(bool, row)) > 1 for row in rows) > len(rows) / 20
    ):
        return False
    # Credits or crosses under Required and Elective are staggered too.
    names = {name for row in rows for name in row if any(map(str.isalpha, name))}
    if len(names) <= len(rows) / 2:
        return False
    depths = [next(tier for tier, name in enumerate(row) if name) for row in rows]
    jumps = sum(deeper > depth + 1 for depth, deeper in pairwise([-1, *depths]))
    return jumps <= len(rows) / 20 and len(set(depths)) == len(columns)


def _nest(header: Header, columns: Sequence[int], *, loosely: bool = False) -> bool:
    rows, above = [], [""] * len(columns)
    for row in _cells(header, columns):
        first = next(tier for tier, name in enumerate(row) if name)
        rows.append(above := above[:first] + row[first:])
    tiers = list(zip(*rows, strict=True))
    # In pairs of concepts, the same names stand in both columns.
    tier_count = Counter(name for tier in tiers for name in set(tier) if name)
    if sum(count > 1 for count in tier_count.values()) > len(tier_count) / 5:
        return False
    widening = len(set(tiers[0])) < len(set(map(tuple, rows))) > 2
    limit = 0.5 if loosely else 0.15
    return (loosely or widening) and all(
        merged_share(lower, upper) <= limit for upper, lower in pairwise(tiers)
    )
