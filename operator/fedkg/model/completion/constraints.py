"""What may never be suggested, however well it scores."""

import networkx as nx

from fedkg.model.blueprint import Blueprint
from fedkg.model.network.indexed import IndexedGraph

# A hierarchy with a few mistaken loops is still a hierarchy.
TOLERATED_SHARE_IN_CYCLES = 0.1


class Constraints:
    """Admits links one by one, so that a user can accept every suggestion and still have a sound graph."""

    def __init__(self, graph: IndexedGraph, blueprint: Blueprint) -> None:
        self._graph, self._blueprint = graph, blueprint
        self._by_step: dict[int, tuple[nx.DiGraph, bool]] = {}
        self._suggested: set[frozenset[int]] = set()

    def admit(self, head: int, step: int, tail: int) -> bool:
        links, acyclic = self._relation(step)
        pair = frozenset((head, tail))
        # The mirror of a known link repeats it if the relation is symmetric, and contradicts it if not.
        if (
            head == tail
            or pair in self._suggested
            or links.has_edge(head, tail)
            or links.has_edge(tail, head)
        ):
            return False
        if acyclic and head in links and tail in links and nx.has_path(links, tail, head):
            return False
        links.add_edge(head, tail)
        self._suggested.add(pair)
        return True

    def _relation(self, step: int) -> tuple[nx.DiGraph, bool]:
        if step not in self._by_step:
            links = nx.DiGraph()
            links.add_edges_from(self._graph.links[self._graph.links[:, 1] == step, ::2].tolist())
            name = self._graph.relation_of(step)
            declared, undirected = name in self._blueprint.acyclic, name in self._blueprint.symmetric
            self._by_step[step] = links, declared or (not undirected and _looks_acyclic(links))
        return self._by_step[step]


def _looks_acyclic(links: nx.DiGraph) -> bool:
    knot_of = {
        node: index for index, knot in enumerate(nx.strongly_connected_components(links)) for node in knot
    }
    in_cycles = sum(knot_of[head] == knot_of[tail] for head, tail in links.edges)
    return bool(in_cycles <= TOLERATED_SHARE_IN_CYCLES * links.number_of_edges())
