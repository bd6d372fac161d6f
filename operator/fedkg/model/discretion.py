"""What a trainer holds back and makes up, so that its published updates say less about its graph.

Both choices follow from the member's secret seed and stay the same in every round. Fresh ones would
average out for whoever adds up the rounds.
"""

import numpy as np
import torch

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.features import PairFeatures, tensor
from fedkg.model.holdout import Split, pair_hashes

TAUGHT_WHOLE_FROM = 300
"""Each link of a smaller graph would stand out in an update, so only a share of them is ever taught."""
FEWEST_TAUGHT = 10
DECOYS_PER_STEP = 4
DECOYS_AT_ONCE = 32
DECOY_SHARE = 0.02


class Discretion:
    def __init__(self, split: Split, path_length: int, seed: int) -> None:
        graph, count = split.graph, len(split.links)
        lots = pair_hashes(graph, graph.links[:, ::2], seed.to_bytes(8))
        wanted = min(count, max(FEWEST_TAUGHT, count**2 // TAUGHT_WHOLE_FROM))
        self.taught = split.learnable & (lots <= np.sort(lots[split.learnable])[wanted - 1])

        # Uneven, as the steps of a real graph are.
        random, steps = np.random.default_rng(seed), np.arange(FIRST_RELATION_STEP, graph.step_count)
        shape = (DECOYS_PER_STEP * len(steps), path_length)
        self._decoys = random.choice(steps, shape, p=random.dirichlet(np.ones(len(steps))))
        self._decoys[::2, 2:] = 0

    def with_decoys(self, pairs: PairFeatures, random: np.random.Generator) -> PairFeatures:
        """A few paths become made-up ones, so that weights move for paths that the graph lacks."""
        count = len(pairs.path_kind)
        swapped = tensor(random.random(count, np.float32) < DECOY_SHARE)
        decoy_kind = tensor(len(pairs.kind_steps) + random.integers(DECOYS_AT_ONCE, size=count))
        return pairs._replace(
            path_kind=torch.where(swapped, decoy_kind, pairs.path_kind),
            kind_steps=torch.cat((pairs.kind_steps, tensor(random.choice(self._decoys, DECOYS_AT_ONCE)))),
        )
