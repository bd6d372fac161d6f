"""Which of a large graph's entities are worth a path search, as answers to one query."""

import numpy as np

from fedkg.model.network.compiled import Floats, Ints, compiled
from fedkg.model.network.indexed import Adjacency

SEARCHED_WHOLE = 4096
"""Up to this many entities, paths are searched to all of them."""
SHORTLIST = 768
NEARNESS_WEIGHT = 1.0


def shortlist(adjacency: Adjacency, anchor: int, path_length: int, pathless_logits: Floats) -> Ints:
    """Those that look best without their paths, and that a walk from the anchor is likeliest to reach."""
    nearness = _nearness(adjacency, anchor, path_length)
    reached = np.flatnonzero(nearness)
    promise = pathless_logits[reached] + NEARNESS_WEIGHT * np.log(nearness[reached])
    return reached if len(reached) <= SHORTLIST else reached[np.argpartition(-promise, SHORTLIST)[:SHORTLIST]]


@compiled
def _nearness(graph: Adjacency, origin: int, length: int) -> Floats:
    """How often a random walk of `length` steps from `origin` visits each entity."""
    visits, here = np.zeros(len(graph.degree), np.float32), np.zeros(len(graph.degree), np.float32)
    here[origin] = 1
    for _ in range(length):
        after = np.zeros_like(here)
        for entity in np.flatnonzero(here):
            first, last = graph.start[entity], graph.start[entity + 1]
            share = here[entity] / np.float32(last - first)
            for at in range(first, last):
                after[graph.neighbour[at]] += share
        visits += after
        here = after
    return visits
