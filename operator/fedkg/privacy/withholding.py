"""What a trainer holds back, so that its published updates say less about its graph.

The choice is the same in every round. Fresh ones would average out for whoever adds up the rounds.
"""

import numpy as np
from scipy.sparse import csr_array

from fedkg.model.network.compiled import Ints, Mask
from fedkg.model.network.indexed import IndexedGraph, both_ways
from fedkg.model.training.holdout import Split, pair_hashes

TAUGHT_WHOLE_FROM = 300
"""Each link of a smaller graph would stand out in an update, so only a share of them is ever taught."""
FEWEST_TAUGHT = 10
RARE_PATH_LINKS = 2
MOST_WITHHELD = 0.05
"""Among hundreds of relations most paths are rare, and too little would be left to learn from."""


class Withholding:
    def __init__(self, whole: Split, seed: int) -> None:
        graph = whole.graph
        lots = pair_hashes(graph, graph.links[:, ::2], seed.to_bytes(8))
        telling = np.flatnonzero(whole.learnable)[rare_path_links(graph, whole.links)]
        withheld = telling[np.argsort(lots[telling], kind="stable")][: int(MOST_WITHHELD * len(whole.links))]
        self.split = split = whole.without(withheld)
        count = len(split.links)
        wanted = min(count, max(FEWEST_TAUGHT, count**2 // TAUGHT_WHOLE_FROM))
        self.taught = split.learnable & (lots <= np.sort(lots[split.learnable])[wanted - 1])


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
