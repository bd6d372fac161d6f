"""What looks wrong in a graph."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import networkx
import numpy

from fedkg.graph.core import Graph, ends_of
from fedkg.graph.read import Contents
from fedkg.graph.text import fold

_SHORTEST_WITH_TYPO = 8
_LONGEST_WITH_TYPO = 60
_MOST_NAMES_FOR_TYPOS = 50_000
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+|[a-z])\b", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    title: str
    cure: str
    cases: list[str]


def find_problems(contents: Contents, graph: Graph) -> list[Finding]:
    findings = [
        Finding("Duplicate links", "Each counts once.", list(_duplicates(contents, graph))),
        Finding("Links from a name to itself", "They are left out.", list(_self_links(contents, graph))),
        Finding("Near-duplicate names", "If they mean the same, spell them alike.", _near_duplicates(graph)),
        Finding("Cycles", "One link in each may point the wrong way.", list(_cycles(graph))),
        Finding("Dangling ids", "They are linked to, but not listed.", _dangling(contents)),
    ]
    return [finding for finding in findings if finding.cases]


def _duplicates(contents: Contents, graph: Graph) -> Iterator[str]:
    uses = Counter(chain.from_iterable(reading.links for reading in contents.readings))
    for (head, relation, tail), count in uses.items():
        if count > 1:
            yield f"{graph.label(head)} {relation} {graph.label(tail)} ({count} times)"


def _self_links(contents: Contents, graph: Graph) -> Iterator[str]:
    for head, relation, tail in contents.triples:
        if head == tail:
            yield f"{graph.label(head)} ({relation})"


def _near_duplicates(graph: Graph) -> list[str]:
    """Names that differ in case, spacing or one slip of the keyboard, and not in how they are numbered."""
    names = set(map(graph.label, ends_of(graph.triples)))
    groups: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    wordy = []
    for name in names:
        key, numbers = fold(name).rstrip(".。"), re.findall(r"\d+", name)
        groups[key, *numbers].add(name)
        is_long = _SHORTEST_WITH_TYPO <= len(key) <= _LONGEST_WITH_TYPO and key.isascii() and not numbers
        if is_long and len(names) <= _MOST_NAMES_FOR_TYPOS and not _NUMBERING.search(name.replace("_", " ")):
            wordy.append((key, name))
    alike: networkx.Graph = networkx.Graph()
    for group in chain(groups.values(), _one_slip_apart(wordy)):
        if len(group) > 1:
            networkx.add_path(alike, group)
    return sorted(" / ".join(sorted(names)) for names in networkx.connected_components(alike))


def _one_slip_apart(wordy: Sequence[tuple[str, str]]) -> Iterator[set[str]]:
    """Names whose keys are the same with at most a letter left out of each. Hashes keep the memory small."""
    hashes = numpy.fromiter(
        (hash(key[:place] + key[place + 1 :]) for key, _ in wordy for place in range(len(key) + 1)),
        numpy.int64,
    )
    owners = numpy.repeat(
        numpy.arange(len(wordy), dtype=numpy.int32), numpy.array([len(key) + 1 for key, _ in wordy], int)
    )
    order = hashes.argsort()
    hashes, owners = hashes[order], owners[order]
    same = (hashes[1:] == hashes[:-1]) & (owners[1:] != owners[:-1])
    for one, other in zip(owners[1:][same], owners[:-1][same], strict=True):
        yield {wordy[one][1], wordy[other][1]}


def _cycles(graph: Graph) -> Iterator[str]:
    """One cycle for each knot, in the relations that mostly run one way."""
    pairs: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for head, relation, tail in graph.triples:
        pairs[relation].add((head, tail))
    for relation, edges in pairs.items():
        mirrored = sum((tail, head) in edges for head, tail in edges)
        if mirrored > max(2, len(edges) / 2) or re.search("relate|similar|coreq|相关", fold(relation)):
            continue
        network = networkx.DiGraph(sorted(edges))
        for knot in networkx.strongly_connected_components(network):
            if len(knot) > 1:
                yield f"{relation}: {_arrows(graph, _cycle_in(network, knot))}"


def _cycle_in(network: networkx.DiGraph, knot: set[str]) -> list[str]:
    start = min(knot)
    after = min(knot.intersection(network[start]))
    return [start, *networkx.shortest_path(network, after, start)]


def _arrows(graph: Graph, entities: Sequence[str]) -> str:
    labels = list(map(graph.label, entities))
    return " → ".join(labels if len(set(labels)) == len(set(entities)) else entities)


def _dangling(contents: Contents) -> list[str]:
    """Unlisted ids, where others in the same place are listed: a column of chapters lists none."""
    places: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    for head, relation, tail in contents.triples if contents.items else ():
        places[relation, 0].add(head)
        places[relation, 1].add(tail)
    mixed = (ends for ends in places.values() if not ends.isdisjoint(contents.items))
    return sorted({end for ends in mixed for end in ends if end not in contents.items})
