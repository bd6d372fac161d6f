"""What a trainer holds back, so that its published updates say less about its graph.

The choice is the same in every round. Fresh ones would average out for whoever adds up the rounds.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fedkg.model.network.compiled import Floats, Ints, Mask
from fedkg.model.network.indexed import IndexedGraph, both_ways
from fedkg.model.training.holdout import Split, combine, entity_hashes

TAUGHT_WHOLE_FROM = 300
"""Each link of a smaller graph would stand out in an update, so only a share of them is ever taught."""
FEWEST_TAUGHT = 10
LEAST_WRONG_SHARE = 0.25
RARE_PATH_LINKS = 2
MOST_WITHHELD = 0.05
"""Among hundreds of relations most paths are rare, and too little would be left to learn from."""


class Withholding:
    def __init__(self, whole: Split, seed: int) -> None:
        graph = whole.graph
        self._hashes = entity_hashes(graph, seed.to_bytes(8))
        lots = self._lots(graph.links[:, 0], graph.links[:, 2])
        telling = np.flatnonzero(whole.learnable)[rare_path_links(graph, whole.links)]
        withheld = telling[np.argsort(lots[telling], kind="stable")][: int(MOST_WITHHELD * len(whole.links))]
        self.split = split = whole.without(withheld)
        count = len(split.links)
        wanted = min(count, max(FEWEST_TAUGHT, count**2 // TAUGHT_WHOLE_FROM))
        if graph.settings.sharing == "content":
            wanted = count
        lots /= _variety(graph)
        self.taught = split.learnable & (lots <= np.sort(lots[split.learnable])[wanted - 1])
        self._share = max(wanted / count, LEAST_WRONG_SHARE)

    def pair_weights(self, anchors: Ints, targets: Ints) -> Floats:
        """A pair taught as a wrong answer shows that the graph lacks it, so a like share of those is used."""
        return np.asarray((self._lots(anchors, targets) < self._share) / self._share, np.float32)

    def _lots(self, first: Ints, second: Ints) -> NDArray[np.float64]:
        return combine(self._hashes, first, second) / 2**64


def _variety(graph: IndexedGraph) -> NDArray[np.float64]:
    """For each link, the distinct ends of its relation, on the side with fewer, for each link of it.

    The few links that are taught should teach something, and those that fan out from one hub are all alike.
    """
    heads, steps, tails = graph.links.T
    ends = (np.unique(steps * graph.size + side) // graph.size for side in (heads, tails))
    distinct = np.minimum(*(np.bincount(each) for each in ends))
    return np.asarray(distinct[steps] / np.bincount(steps)[steps])


def rare_path_links(graph: IndexedGraph, links: Ints) -> Mask:
    """A path is two steps that leave one entity. It is rare if one of the two is taken there, over the whole
    graph, by RARE_PATH_LINKS links or fewer. Without the links returned, none of these is left."""
    middles, steps, _ = both_ways(links).T
    tally = csr_array((np.ones(len(steps), np.int64), (middles, steps)), (graph.size, graph.step_count))
    present, uses = tally.sign(), tally.sum(axis=0)
    telling = np.zeros(len(steps), np.bool_)
    for step in np.flatnonzero(uses):
        own = np.flatnonzero(steps == step)
        entities, entity_of, counts = np.unique(middles[own], return_inverse=True, return_counts=True)
        beside = present[entities]
        ours, theirs = counts @ beside, tally[entities].sum(axis=0)
        # The side with fewer links goes. In a tie, that of the scarcer relation does.
        rare = (ours <= RARE_PATH_LINKS) & ((ours < theirs) | ((ours == theirs) & (uses[step] <= uses)))
        rare[step] = False
        repeated = (counts > 1) & (counts[counts > 1].sum() <= RARE_PATH_LINKS)
        telling[own] = ((beside @ rare > 0) | repeated)[entity_of]
    return np.asarray(telling.reshape(2, -1).any(axis=0))
