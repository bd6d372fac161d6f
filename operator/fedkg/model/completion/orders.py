"""What a graph's links imply: chains in a relation that is an order, and a relation's inverse."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, product
from typing import ClassVar

import networkx as nx
import numpy as np

from fedkg.model.blueprint import Blueprint
from fedkg.model.network.compiled import Ints
from fedkg.model.network.indexed import IndexedGraph, LinkSet

# A hierarchy with a few mistaken loops is still a hierarchy.
TOLERATED_SHARE_IN_CYCLES = 0.1
FEWEST_MIRRORED = 2
SOURCES_AT_ONCE = 4096
# Stored once, a symmetric relation can look like an order, and only its name tells.
_SYMMETRIC_NAME = re.compile(r"relat|similar|equiv|same|match|peer|co.?req|see.?also|相关|关联|相似|同修")

Link = tuple[int, int, int]


class ThinGraph(nx.DiGraph):  # type: ignore[misc]
    """Nodes and edges share one dictionary of attributes, which halves the memory."""

    _nothing: ClassVar[dict[str, object]] = {}

    def edge_attr_dict_factory(self) -> dict[str, object]:
        return self._nothing

    node_attr_dict_factory = edge_attr_dict_factory


class Family:
    """Relations that say the same kind of thing, as one directed graph. Each is held as a step."""

    def __init__(self, steps: list[int], links: Ints, blueprint: Blueprint, names: list[str]) -> None:
        self.steps, self.graph = steps, ThinGraph()
        for step in steps:
            self.graph.add_edges_from(links[links[:, 1] == step & ~1, :: -2 if step & 1 else 2].tolist())
        declared = any(name in blueprint.acyclic for name in names)
        self.is_symmetric = not declared and any(
            name in blueprint.symmetric or _SYMMETRIC_NAME.search(name.lower()) for name in names
        )
        self.is_order = declared or (not self.is_symmetric and _looks_acyclic(self.graph))

    def ends(self, head: int, step: int, tail: int) -> tuple[int, int]:
        """A link's ends, in the direction of this family's graph."""
        return (head, tail) if step in self.steps else (tail, head)

    def path(self, head: int, step: int, tail: int) -> list[int]:
        """The shortest that implies the link, in the direction of this family's graph, or none."""
        first, last = self.ends(head, step, tail)
        if self.graph.has_edge(first, last):
            return [first, last]
        if self.is_order and first in self.graph and last in self.graph:
            with suppress(nx.NetworkXNoPath):
                return list(nx.bidirectional_shortest_path(self.graph, first, last))
        return []

    def joins(self, pairs: list[tuple[int, int]]) -> list[bool]:
        """Whether each has a `path`. A search for each would walk all of a deep order again and again, so
        one sweep carries many sources down it, each as a bit."""
        if not self.is_order:
            return [self.graph.has_edge(*pair) for pair in pairs]
        knots = nx.condensation(self.graph)
        knot_of, order = knots.graph["mapping"], list(nx.topological_sort(knots))
        asked = defaultdict(list)
        for row, (first, last) in enumerate(pairs):
            if first in knot_of and last in knot_of:
                asked[knot_of[first]].append((row, knot_of[last]))
        found, sources = [False] * len(pairs), list(asked)
        for start in range(0, len(sources), SOURCES_AT_ONCE):
            block = list(enumerate(sources[start : start + SOURCES_AT_ONCE]))
            reached = defaultdict(int, {source: 1 << bit for bit, source in block})
            for knot in order:
                for after in knots.succ[knot] if knot in reached else ():
                    reached[after] |= reached[knot]
            for bit, source in block:
                for row, target in asked[source]:
                    found[row] = bool(reached[target] >> bit & 1)
        return found


class Orders:
    def __init__(self, graph: IndexedGraph, links: Ints, blueprint: Blueprint) -> None:
        self._graph, self._links, self._blueprint = graph, links, blueprint
        self._kin = _inverses(graph, links)
        self._families: dict[int, Family] = {}
        for steps in _namesakes(graph, links):
            if all(step not in self._kin for step in steps) and self._new_family(steps).is_order:
                self._kin |= dict.fromkeys(steps, steps)

    def family(self, step: int) -> Family:
        if step not in self._families:
            family = self._new_family(self._kin.get(step, [step]))
            self._families |= {each & ~1: family for each in family.steps}
        return self._families[step]

    def chain(self, head: int, step: int, tail: int) -> list[Link]:
        """The fewest known links that imply this one, from its head to its tail. Empty if none do."""
        family = self.family(step)
        path, steps = family.path(head, step, tail), np.array(family.steps)
        chain = [
            (here, int(steps[self._known.holds(np.array(here), steps, np.array(there)).argmax()]), there)
            for here, there in pairwise(path)
        ]
        return chain if step in family.steps else chain[::-1]

    def imply(self, links: Ints) -> np.ndarray:
        implied = np.zeros(len(links), np.bool_)
        for step in np.unique(links[:, 1]).tolist():
            family, own = self.family(step), links[:, 1] == step
            implied[own] = family.joins([family.ends(*link) for link in links[own].tolist()])
        return implied

    @cached_property
    def _known(self) -> LinkSet:
        return LinkSet(self._graph, self._links)

    def _new_family(self, steps: list[int]) -> Family:
        return Family(steps, self._links, self._blueprint, [self._graph.relation_of(step) for step in steps])


def _inverses(graph: IndexedGraph, links: Ints) -> dict[int, list[int]]:
    """Two relations are each other's inverse if most links of the rarer are mirrored in the other."""
    keys, mirrors = (links[:, first] * graph.size + links[:, 2 - first] for first in (0, 2))
    steps_of = defaultdict(list)
    for key, step in zip(
        *(each[np.isin(keys, mirrors)].tolist() for each in (keys, links[:, 1])), strict=True
    ):
        steps_of[divmod(key, graph.size)].append(step)
    mirrored = Counter(
        pair for (head, tail), steps in steps_of.items() for pair in product(steps, steps_of[tail, head])
    )
    sizes, kin = np.bincount(links[:, 1]), dict[int, list[int]]()
    for (one, other), count in mirrored.most_common():
        enough = count >= max(FEWEST_MIRRORED, min(sizes[one], sizes[other]) / 2)
        if enough and one not in kin and other not in kin:
            kin[one] = kin[other] = [one] if one == other else [one, other + 1]
    return kin


def _namesakes(graph: IndexedGraph, links: Ints) -> list[list[int]]:
    """Grades of one relation share their longest word, as hard and soft prerequisites do."""
    by_word = defaultdict(list)
    for step in np.unique(links[:, 1]).tolist():
        name = graph.relation_of(step).rpartition("/")[2]
        by_word[max(re.findall(r"[^\W\d_][^\WA-Z\d_]*", name) or [name], key=len).lower()].append(step)
    return [steps for steps in by_word.values() if len(steps) > 1]


def _looks_acyclic(links: nx.DiGraph) -> bool:
    knot_of = {
        node: index for index, knot in enumerate(nx.strongly_connected_components(links)) for node in knot
    }
    in_cycles = sum(knot_of[head] == knot_of[tail] for head, tail in links.edges)
    return bool(in_cycles <= TOLERATED_SHARE_IN_CYCLES * links.number_of_edges())
