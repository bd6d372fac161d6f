"""How well parameters do on a member's validation links."""

from typing import NamedTuple

import numpy as np
import torch

from fedkg.model.completion.evaluation import Ranking, at_most, link_ranks, relation_ranks
from fedkg.model.completion.scoring import Scorer
from fedkg.model.interface import Accuracy
from fedkg.model.network.compiled import Floats, Ints
from fedkg.model.network.features import Parameters, graph_features
from fedkg.model.network.indexed import both_ways
from fedkg.model.network.layers import pass_messages
from fedkg.model.training.holdout import Split
from fedkg.model.training.objective import Losses, losses, make_batch

RANKED_PAIRS = 500_000
FEWEST_RANKED = 100
RUINOUS_LOSS = 1e9
"""Stands for a loss that overflowed."""


class Sample(NamedTuple):
    """How many links a loss is measured on, and against how many wrong answers from each pool."""

    links: int
    per_pool: int


FOR_LINKS = Sample(250, 8)
FOR_RELATIONS = Sample(5000, 0)
FOR_PROGRESS = Sample(150, 5)
FOR_SCORING = Sample(100, 2)
"""A scorer tries every update twice, and looks for gross differences only."""


class Validator:
    """Features and wrong answers are drawn once, so that every candidate meets the same test."""

    def __init__(self, split: Split, path_length: int, sample: Sample) -> None:
        self._split, self._links = split, split.judged_on
        queries = both_ways(at_most(self._links, sample.links))
        random = np.random.default_rng(0)
        self._batch = make_batch(split, split.view, queries, sample.per_pool, path_length, random)
        self._graph = graph_features(split.graph, split.view)

    @torch.no_grad()
    def losses(self, parameters: Parameters, blend: float = 0.0) -> Losses:
        return losses(parameters, pass_messages(parameters, self._graph), self._batch, blend)

    def loss_by_query(self, parameters: Parameters) -> Floats:
        found = self.losses(parameters)
        return (found.relation + found.link).nan_to_num(RUINOUS_LOSS, RUINOUS_LOSS).cpu().numpy()

    def ranking_loss(self, parameters: Parameters) -> float:
        """One less a smooth MRR. It is bounded, so a few links on which a model is sure and wrong cannot hide
        its progress on the rest."""
        return float((1 - 1 / self.losses(parameters).rank).nan_to_num(1).mean())

    def accuracy(self, parameters: Parameters) -> Accuracy:
        return accuracy_of(*rank(self._split, parameters, rankable(self._split, self._links)))


def rankable(split: Split, links: Ints) -> Ints:
    """As many as can be ranked against every entity in a moment."""
    return at_most(links, max(FEWEST_RANKED, RANKED_PAIRS // (2 * split.graph.size)))


def rank(split: Split, parameters: Parameters, links: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Each link's rank among relations, and its two ranks among entities."""
    scorer = Scorer(parameters, split.graph, split.view)
    return relation_ranks(scorer, links, split.true), link_ranks(scorer, links, split.true)


def accuracy_of(by_relation: np.ndarray, by_entity: np.ndarray) -> Accuracy:
    return Accuracy(Ranking.of(by_relation).mrr, Ranking.of(by_entity).mrr)
