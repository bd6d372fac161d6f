"""A learner that keeps the real graph out of everything that is published."""

from collections.abc import Callable, Mapping
from functools import cache

from fedkg.graph.review import UNDECIDED, Decisions
from fedkg.model.blueprint import Weights
from fedkg.model.interface import Accuracy, Completion, Judgement, Learner, Turn, Update
from fedkg.progress import Progress, silent


class PrivateLearner:
    def __init__(self, real: Learner, make_noisy: Callable[[], Learner]) -> None:
        """`make_noisy` spends budget, so it is not called until there is something to publish."""
        self._real, self._noisy = real, cache(make_noisy)

    def train(self, weights: Weights, turn: Turn) -> Update:
        return self._noisy().train(weights, turn)

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        return self._noisy().score(weights, updates)

    def loss(self, weights: Weights) -> float:
        return self._noisy().loss(weights)

    def accuracy(self, weights: Weights) -> Accuracy:
        return self._real.accuracy(weights)

    def complete(
        self, weights: Weights, decisions: Decisions = UNDECIDED, progress: Progress = silent
    ) -> Completion:
        return self._real.complete(weights, decisions, progress)
