"""Wrong answers to train against, drawn so that a few of them stand for every entity."""

import numpy as np

from fedkg.model.network.compiled import Floats, Ints, compiled, offsets_of
from fedkg.model.network.indexed import Adjacency, IndexedGraph, both_ways, surroundings

NEAR_ENTITIES = 512


class NegativeSampler:
    """Draws for a query (anchor, step, ?) from four pools: entities within two steps, those three steps
    away, the usual ends of the step, and everyone. The first two supply half of the draws."""

    def __init__(self, graph: IndexedGraph, links: Ints) -> None:
        _, steps, ends = both_ways(links).T
        self._size = graph.size
        self._step_ends = np.unique(steps * graph.size + ends)
        self._step_start = offsets_of(self._step_ends // graph.size, graph.step_count)

    def draw(
        self, adjacency: Adjacency, anchors: Ints, steps: Ints, per_pool: int, random: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """Returns the entities, and how many entities each stands for."""
        size = self._size
        # One draw from each equal slice of a pool repeats less than independent draws.
        spots = (np.arange(per_pool) + random.random((len(anchors), 4, 1))) / per_pool
        first = self._step_start[steps, None]
        usual_count = self._step_start[steps + 1, None] - first
        usual = np.append(self._step_ends, 0)[first + (spots[:, 2] * usual_count).astype(np.int64)] % size
        drawn = np.concatenate((usual, usual, usual, (spots[:, 3] * size).astype(np.int64)), axis=1)
        chance = _draw_near(adjacency, anchors, spots, drawn)
        keys = steps[:, None] * size + drawn
        is_usual = np.append(self._step_ends, -1)[np.searchsorted(self._step_ends, keys)] == keys
        chance += is_usual / np.maximum(usual_count, 1) + 1 / size
        return drawn, np.reciprocal(chance * per_pool)


@compiled
def _draw_near(graph: Adjacency, anchors: Ints, spots: np.ndarray, drawn: Ints) -> Floats:
    """Overwrite the first half of `drawn`. Returns each entity's chance in one draw from the near pools."""
    chance = np.zeros(drawn.shape, np.float32)
    ring_of = np.zeros(len(graph.degree), np.int64)
    found = np.empty(NEAR_ENTITIES, np.int64)
    per_pool, inner, outer = spots.shape[2], 0, 0
    for query in range(len(anchors)):
        if query == 0 or anchors[query] != anchors[query - 1]:
            for index in range(outer):
                ring_of[found[index]] = 0
            inner, outer = surroundings(graph, anchors[query], ring_of, found)
        for draw in range(2 * per_pool):
            pool = draw // per_pool
            first, count = (inner, outer - inner) if pool else (1, inner - 1)
            # An empty pool yields the anchor itself, which is never counted as an answer.
            drawn[query, draw] = found[
                first + int(spots[query, pool, draw % per_pool] * count) if count else 0
            ]
        for draw in range(drawn.shape[1]):
            ring = ring_of[drawn[query, draw]]
            chance[query, draw] = 1 / (inner - 1) if ring == 1 else 1 / (outer - inner) if ring == 2 else 0
    return chance
