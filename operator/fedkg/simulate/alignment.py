"""Whether members' relations line up: the same names, used in the same direction."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.names import nearest
from fedkg.graph.options import ReadOptions, mapping_file
from fedkg.graph.reading import some
from fedkg.graph.text import fold
from fedkg.model.blueprint import Blueprint

log = logging.getLogger(__name__)

_FEWEST_PAIRS = 4
_FEWEST_LINKS = 10
_MOST = 0.8
_Pairs = set[tuple[str, str]]


def shared_relations(graphs: Mapping[str, Graph]) -> list[str]:
    """Those of two members or more, in their usual spelling. Any other's name may be private."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for graph in graphs.values():
        for relation in graph.relations:
            spellings[fold(relation)][relation] += 1
    shared = (uses for uses in spellings.values() if uses.total() > 1)
    return sorted(max(uses, key=lambda name: (uses[name], name)) for uses in shared)


def spellings(graph: Graph) -> ReadOptions:
    """The mapping under which the member's own process reads its relations as `graph` has them."""
    return ReadOptions(rename={own: agreed for own, agreed, _ in graph.renamings if own != agreed})


def require_common_ground(folder: Path, graphs: Mapping[str, Graph], agreed: Collection[str]) -> None:
    keys = set(map(fold, agreed))
    used = {member: keys.intersection(map(fold, graph.relations)) for member, graph in graphs.items()}
    users = Counter(key for each in used.values() for key in each)
    for member, graph in graphs.items():
        if not any(users[key] > 1 for key in used[member]):
            theirs = sorted({name for other in graphs if other != member for name in graphs[other].relations})
            own = graph.renamings[0].own if graph.renamings else graph.relations[0]
            mapping = ReadOptions(rename={own: str(nearest(own, agreed or theirs))})
            path = folder / member if (folder / member).is_dir() else folder / f"{member}.csv"
            raise InputError(
                f"{folder}: {member} shares no relation of the federation with another member, so it can "
                "neither teach nor learn. Give relations that mean the same one name, and list it in the "
                f"manifest if there is one.\n{member} has: {some(graph.relations, 10)}\n"
                f"The others have: {some(theirs, 10)}\n"
                f"For example, in {mapping_file(path)}: {mapping.as_yaml()}"
            )


def check_directions(paths: Mapping[str, Path], graphs: Mapping[str, Graph], blueprint: Blueprint) -> None:
    """Refuse where members link the same names both ways round. Warn where only the graphs' shapes say so."""
    pairs: defaultdict[str, defaultdict[str, _Pairs]] = defaultdict(lambda: defaultdict(set))
    for member, graph in graphs.items():
        for head, relation, tail in graph.triples:
            if relation in blueprint.relations and relation not in blueprint.symmetric:
                pairs[relation][member].add((head, tail))
    for relation, by_member in pairs.items():
        if re.search("relate|similar|coreq|相关|关联", fold(relation)):
            continue
        named = {member: _named(graphs[member], each) for member, each in by_member.items()}
        opposed = [
            pair for pair in combinations(named, 2) if _are_opposed(*(named[member] for member in pair))
        ]
        if opposed:
            quarrels = Counter(member for pair in opposed for member in pair)
            odd = max(quarrels, key=lambda member: (quarrels[member], -len(named[member])))
            other = next(member for pair in opposed if odd in pair for member in pair if member != odd)
            raise InputError(
                f"{odd} and {other} use {relation} in opposite directions: they link the same names the "
                f"other way round. Turn one of them.\n{_cure(paths[odd], graphs[odd], relation)}"
            )
        leanings = {member: _leanings(graphs[member], each) for member, each in by_member.items()}
        for odd, other in _odd_ones(leanings, by_member).items():
            log.warning(
                "%s and %s seem to use %s in opposite directions. If so, they teach each other wrongly. %s",
                *(odd, other, relation, _cure(paths[odd], graphs[odd], relation)),
            )


def _named(graph: Graph, pairs: _Pairs) -> _Pairs:
    """The one-way links between names. Bare numbers mean something else in each graph."""
    names = {(fold(graph.label(head)), fold(graph.label(tail))) for head, tail in pairs}
    return {pair for pair in names if pair[::-1] not in names and not "".join(pair).isdecimal()}


def _are_opposed(one: _Pairs, other: _Pairs) -> bool:
    opposed = sum((tail, head) in other for head, tail in one)
    return opposed >= max(_FEWEST_PAIRS, _MOST * (opposed + len(one & other)))


def _leanings(graph: Graph, pairs: _Pairs) -> tuple[int, int]:
    """Whether links mostly rise in level (1), fall (-1) or neither (0), and whether they gather or fan."""

    def level(entity: str) -> float | None:
        if entity in graph.items and graph.items[entity].level is not None:
            return graph.items[entity].level
        code = re.match(r"[A-Za-z& ]+[ .\-_]?(\d{3,5})(?!\d)", entity)
        return float(code[1]) if code else None

    levels = ((level(head), level(tail)) for head, tail in pairs)
    steps = [tail > head for head, tail in levels if head is not None and tail is not None and head != tail]
    rising = sum(steps) / len(steps) if len(steps) >= _FEWEST_LINKS else 0.5
    heads, tails = (len({pair[end] for pair in pairs}) for end in (0, 1))
    is_tree = len(pairs) >= _FEWEST_LINKS and max(heads, tails) >= max(
        0.95 * len(pairs), 3 * min(heads, tails)
    )
    return (rising >= _MOST) - (rising <= 1 - _MOST), (1 if heads > tails else -1) if is_tree else 0


def _odd_ones(leanings: Mapping[str, tuple[int, int]], pairs: Mapping[str, _Pairs]) -> dict[str, str]:
    """Those who lean against the majority, each with one of the majority. Levels say more than shape."""
    for sign in (0, 1):
        sides = [[member for member, each in leanings.items() if each[sign] == way] for way in (1, -1)]
        fewer, more = sorted(sides, key=lambda side: (len(side), sum(len(pairs[member]) for member in side)))
        if fewer or len(more) == len(leanings):
            return dict.fromkeys(fewer, more[0])
    return {}


def _cure(path: Path, graph: Graph, relation: str) -> str:
    own = [each for each in graph.renamings if each.agreed == relation]
    if any(each.reverse for each in own):
        return f"In {mapping_file(path)}, take {own[0].own} out of reverse."
    mapping = ReadOptions(reverse=[each.own for each in own] or [relation])
    return f"In {mapping_file(path)}, put: {mapping.as_yaml()}"
