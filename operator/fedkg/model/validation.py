"""How well parameters do on a member's validation links."""

from functools import cached_property

import numpy as np
import torch

from fedkg.model.evaluation import Ranking, at_most, link_ranks, relation_ranks
from fedkg.model.features import graph_features
from fedkg.model.holdout import Split
from fedkg.model.indexed import LinkSet, both_ways
from fedkg.model.interface import Accuracy
from fedkg.model.network import Parameters, pass_messages
from fedkg.model.objective import Losses, losses, make_batch
from fedkg.model.scoring import Scorer

LOSS_LINKS = 250
RELATION_LOSS_LINKS = 5000
NEGATIVES_PER_POOL = 8
RANKED_PAIRS = 500_000


class Validator:
    """Features and wrong answers are drawn once, so that every candidate meets the same test."""

    def __init__(self, split: Split, path_length: int, learns_links: bool = True) -> None:
        self._split = split
        # A graph too sparse to spare a link, such as a star, is judged on the links it has.
        self._links = split.valid if len(split.valid) else split.links
        queries = both_ways(at_most(self._links, LOSS_LINKS if learns_links else RELATION_LOSS_LINKS))
        per_pool = NEGATIVES_PER_POOL * learns_links
        self._batch = make_batch(split, split.view, queries, per_pool, path_length, np.random.default_rng(0))
        self._graph = graph_features(split.graph, split.view)

    @torch.no_grad()
    def losses(self, parameters: Parameters, blend: float = 0.0) -> Losses:
        return losses(parameters, pass_messages(parameters, self._graph), self._batch, blend)

    def loss(self, parameters: Parameters) -> float:
        found = self.losses(parameters)
        return float((found.relation + found.link).mean())

    def accuracy(self, parameters: Parameters) -> Accuracy:
        scorer = Scorer(parameters, self._split.graph, self._split.view)
        ranked = at_most(self._links, max(20, RANKED_PAIRS // (2 * self._split.graph.size)))
        return Accuracy(
            relation_mrr=Ranking.of(relation_ranks(scorer, self._links, self._true)).mrr,
            link_mrr=Ranking.of(link_ranks(scorer, ranked, self._true)).mrr,
        )

    @cached_property
    def _true(self) -> LinkSet:
        return LinkSet(self._split.graph, np.concatenate((self._split.links, self._split.valid)))
