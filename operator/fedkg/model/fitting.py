"""Train a member's own model to the end, from nothing or from the federation's weights."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.calibration import CALIBRATION, calibrate
from fedkg.model.enhancement import BLEND, initial_enhancement
from fedkg.model.file import Model
from fedkg.model.holdout import Split
from fedkg.model.training import Trainer, as_parameters, as_weights
from fedkg.model.validation import Validator
from fedkg.progress import Progress

RATE = 0.02
ADAPTING_RATE = 0.004
WARM_UP_STEPS = 10
STEPS_BETWEEN_CHECKS = 20
BLENDS = (0.001, 0.1, 0.2, 0.4, 0.7)


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    loss: float


def lowest_loss(candidates: Iterable[Fitted]) -> Fitted:
    return min(candidates, key=lambda fitted: (math.isnan(fitted.loss), fitted.loss))


class Fitter:
    def __init__(self, split: Split, blueprint: Blueprint, seed: int, learns_links: bool = True) -> None:
        self.split, self.blueprint, self.seed, self.learns_links = split, blueprint, seed, learns_links
        self.validator = Validator(split, blueprint.settings.path_length, learns_links)
        self.steps = int(np.clip(18 * math.log2(len(split.links)), 80, 240 if learns_links else 190))

    def from_nothing(self, progress: Progress) -> Fitted:
        start = self._initial_weights()
        return lowest_loss(self._checkpoints(start, self.steps, RATE, partial(progress, "Training")))

    def from_shared(self, weights: Weights, progress: Progress) -> Fitted:
        """`weights` may lack the rows of this member's own relations, which come last."""
        start, report = self._initial_weights(), partial(progress, "Adapting the shared model")
        for name, array in weights.items():
            start[name][: len(array)] = array
        unchanged = Fitted(start, self.validator.loss(as_parameters(start)))
        return lowest_loss([unchanged, *self._checkpoints(start, self.steps // 2, ADAPTING_RATE, report)])

    def blended(self, fitted: Fitted) -> Weights:
        """Let validation set how much of the enhancement goes into a score."""
        parameters = as_parameters(fitted.weights)
        blend = min(BLENDS, key=lambda blend: float(self.validator.losses(parameters, blend).enhanced.mean()))
        return fitted.weights | {BLEND: np.array([blend], np.float32)}

    def finish(self, fitted: Fitted) -> Model:
        if not self.learns_links:
            return Model(self.blueprint, fitted.weights, learned_links=False)
        weights = self.blended(fitted)
        weights[CALIBRATION] = calibrate(as_parameters(weights), self.split)
        return Model(self.blueprint, weights, tuple(self.split.graph.entities))

    def _initial_weights(self) -> Weights:
        weights = self.blueprint.initial_weights(self.seed)
        if not self.learns_links:
            return weights
        random = np.random.default_rng(self.seed)
        return weights | initial_enhancement(self.split.graph.size, self.blueprint.step_count, random)

    def _checkpoints(
        self, start: Weights, steps: int, rate: float, report: Callable[[int, int], None]
    ) -> Iterator[Fitted]:
        """From the second half only: on a few validation links, a barely trained model can win by luck."""
        parameters = as_parameters(start)
        trainer = Trainer(self.split, parameters, np.random.default_rng(self.seed), self.learns_links)
        for done in range(1, steps + 1):
            trainer.step(rate * min(done / WARM_UP_STEPS, 1, 2 * (steps + 1 - done) / steps))
            if 2 * done >= steps and (steps - done) % STEPS_BETWEEN_CHECKS == 0:
                yield Fitted(as_weights(parameters), self.validator.loss(parameters))
            report(done, steps)
