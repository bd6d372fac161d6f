"""What may never be suggested, however well it scores."""

from collections import Counter

import networkx as nx
import numpy as np

from fedkg.graph.core import Graph
from fedkg.model.completion.orders import Family, Orders, ThinGraph
from fedkg.model.network.compiled import Mask
from fedkg.model.network.indexed import IndexedGraph, both_ways

OPEN_SHARE = 0.2
"""An end takes any type while more than this share of its items are the only one of their type there."""


def possible_steps(source: Graph, graph: IndexedGraph) -> Mask:
    """For each entity and step, whether that end of the relation takes the entity's type.

    The share of types seen once estimates the chance of a new one (Good-Turing). An item without a type
    fits anywhere, and nothing fits a relation that the graph does not use.
    """
    names = [
        source.items[entity].type.casefold() if entity in source.items else "" for entity in graph.entities
    ]
    kinds, types = np.unique(["", *names], return_inverse=True)
    types, takes = types[1:], np.zeros((len(kinds), graph.step_count), np.bool_)
    ends = both_ways(graph.links)
    steps, entities = np.divmod(np.unique(ends[:, 1] * graph.size + ends[:, 0]), graph.size)
    for step in np.unique(steps):
        seen = Counter(types[entities[steps == step]].tolist())
        takes[[0, *seen], step] = True
        takes[:, step] |= list(seen.values()).count(1) > max(1, OPEN_SHARE * seen.total())
    possible: Mask = takes[types]
    return possible


class Constraints:
    """Admits links one by one, so that a user can accept every suggestion and still have a sound graph."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._grown: dict[Family, ThinGraph] = {}
        self._suggested: set[frozenset[int]] = set()

    def admit(self, head: int, step: int, tail: int) -> bool:
        family, pair = self._orders.family(step), frozenset((head, tail))
        if family not in self._grown:
            self._grown[family] = ThinGraph(family.graph.edges)
        links, (first, last) = self._grown[family], family.ends(head, step, tail)
        # The mirror of a known link repeats it if the relation is symmetric, and contradicts it if not.
        if head == tail or pair in self._suggested or links.has_edge(last, first):
            return False
        if family.is_order and first in links and last in links and nx.has_path(links, last, first):
            return False
        links.add_edge(first, last)
        self._suggested.add(pair)
        return True
