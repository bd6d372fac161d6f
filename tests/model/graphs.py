"""Small graphs with a pattern that a model can learn."""

import random

from hypothesis import strategies as st

from fedkg.graph.core import Graph, Triple


def curriculum(units=12, topics=6, seed=0):
    """Each unit is a chain of topics with shortcuts. Names are random, so only structure gives links away."""
    rng = random.Random(seed)
    triples = []
    for _ in range(units):
        unit, *chain = ("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=8)) for _ in range(topics + 1))
        triples += [(topic, "part_of", unit) for topic in chain]
        triples += [(a, "prerequisite_of", b) for i, a in enumerate(chain) for b in chain[i + 1 : i + 3]]
    return Graph.of(triples)


def without(graph, every):
    """The graph less each nth triple, and those triples."""
    gone = graph.triples[::every]
    return Graph.of(set(graph.triples) - set(gone)), gone


RELATIONS = ("p", "q")
_names = st.sampled_from(["ab", "abc", "abd", "bcd", "xy", "xyz", "7", "力", "重力"])
small_graphs = (
    st.lists(st.builds(Triple, _names, st.sampled_from(RELATIONS), _names), min_size=1, max_size=14)
    .map(Graph.of)
    .filter(lambda graph: graph.triples)
)
