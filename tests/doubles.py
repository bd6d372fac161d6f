"""A quick learner with no torch, for tests and benchmarks of the federation itself."""

import numpy as np

from fedkg.graph.core import Triple
from fedkg.graph.review import UNDECIDED, Review, Suggestion
from fedkg.model.interface import Accuracy, Completion, Judgement, Update
from fedkg.store.weights import encode


class QuickLearner:
    """Each round, halves the distance to weights that lie near every other member's."""

    def __init__(self, graph, blueprint, private, seed):
        self.graph = graph
        common, own = blueprint.initial_weights(1), blueprint.initial_weights(seed)
        self.target = {name: common[name] + np.float32(0.002) * own[name] for name in common}

    def train(self, weights, turn):
        moved = {name: (array + self.target[name]) / np.float32(2) for name, array in weights.items()}
        return Update(moved, len(self.graph.triples))

    def score(self, weights, updates):
        before = self._gap(weights) + 1
        return {name: Judgement(max(-1.0, 1 - self._gap(each) / before)) for name, each in updates.items()}

    def loss(self, weights):
        return 1 - self.accuracy(weights).relation_mrr

    def _gap(self, weights):
        return float(sum(np.square(weights[name] - self.target[name]).sum() for name in weights))

    def accuracy(self, weights):
        error = self._gap(weights) / 100
        return Accuracy(1 / (1 + error), 1 / (2 + error))

    def complete(self, weights, decisions=UNDECIDED, progress=None):
        head, relation, tail = self.graph.triples[0]
        suggestions = [Suggestion(Triple(tail, relation, head), 0.5, ())]
        kept = [each for each in suggestions if each.triple not in decisions.rejected]
        return Completion(encode(weights), Review(kept), Accuracy(0.0, 0.0), self.accuracy(weights))
