"""Train a member's own model to the end, from nothing or from the federation's weights."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.completion.calibration import CALIBRATION, calibrate
from fedkg.model.completion.scoring import Scorer
from fedkg.model.file import Model
from fedkg.model.network.compiled import Floats
from fedkg.model.network.enhancement import BLEND, initial_enhancement
from fedkg.model.network.features import as_parameters, as_weights
from fedkg.model.training.holdout import Split
from fedkg.model.training.trainer import Trainer, batches_per_step
from fedkg.model.training.validation import FOR_LINKS, FOR_RELATIONS, Validator
from fedkg.progress import Progress

RATE = 0.02
ADAPTING_RATE = 0.004
FULL_ADAPTATION_LINKS = 200
"""A smaller graph would soon be learnt by heart, so it adapts in fewer and shorter steps."""
FEWEST_STEPS, MOST_STEPS = 80, 240
WARM_UP_STEPS = 10
STEPS_BETWEEN_CHECKS = 20
BLENDS = (0.001, 0.1, 0.2, 0.4, 0.7)


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    losses: Floats
    """For each validation query."""


def select_model(candidates: Sequence[Fitted]) -> Fitted:
    """The first, unless another is better by more than two standard errors. Few links can mislead."""

    def likely_excess(fitted: Fitted) -> float:
        excess = fitted.losses - candidates[0].losses
        links = len(excess) / 2  # Each is asked from both ends.
        return float(excess.mean() + 2 * excess.std() / math.sqrt(links))

    return min(candidates, key=likely_excess)


class Fitter:
    def __init__(self, split: Split, blueprint: Blueprint, seed: int, learns_links: bool = True) -> None:
        self.split, self.blueprint, self.seed, self.learns_links = split, blueprint, seed, learns_links
        self.validator = Validator(
            split, blueprint.settings.path_length, FOR_LINKS if learns_links else FOR_RELATIONS
        )
        steps = min(18 * math.log2(len(split.links)), MOST_STEPS)
        # Several batches share a step on a large graph, and relations alone profit more from that.
        self.steps = max(
            FEWEST_STEPS, int(steps / batches_per_step(split) ** (2 / 3 if learns_links else 0.8))
        )

    def from_nothing(self, progress: Progress) -> Fitted:
        trainer = self._trainer(self._initial_weights())
        # From the second half only: on a few validation links, a barely trained model can win by luck.
        checkpoints = (
            self._validated(as_weights(trainer.parameters))
            for left in _descent(trainer, self.steps, RATE, partial(progress, "Training"))
            if 2 * left <= self.steps and left % STEPS_BETWEEN_CHECKS == 0
        )
        return min(checkpoints, key=lambda fitted: float(fitted.losses.mean()))

    def from_shared(self, weights: Weights, progress: Progress) -> list[Fitted]:
        """Half adapted to this member, which is usually best, then wholly adapted and as they were.

        `weights` may lack the rows of this member's own relations, which come last.
        """
        start, report = self._initial_weights(), partial(progress, "Adapting the shared model")
        for name, array in weights.items():
            start[name][: len(array)] = array
        trainer = self._trainer(start, spares_last_links=True)
        boldness = min(1, len(self.split.links) / FULL_ADAPTATION_LINKS) ** 0.5
        deque(_descent(trainer, int(boldness * self.steps / 2), boldness * ADAPTING_RATE, report), maxlen=0)
        adapted = as_weights(trainer.parameters)
        halfway = {name: (start[name] + adapted[name]) / np.float32(2) for name in start}
        return [self._validated(each) for each in (halfway, adapted, start)]

    def blended(self, fitted: Fitted) -> Weights:
        """Let validation set how much of the enhancement goes into a score."""
        parameters = as_parameters(fitted.weights)
        blend = min(BLENDS, key=lambda blend: float(self.validator.losses(parameters, blend).enhanced.mean()))
        return fitted.weights | {BLEND: np.array([blend], np.float32)}

    def finish(self, weights: Weights) -> Model:
        scorer = Scorer(as_parameters(weights), self.split.graph, self.split.view)
        calibration = calibrate(scorer, self.split.held_out, self.blueprint)
        return Model(self.blueprint, weights | {CALIBRATION: calibration}, tuple(self.split.graph.entities))

    def _initial_weights(self) -> Weights:
        weights = self.blueprint.initial_weights(self.seed)
        if not self.learns_links:
            return weights
        random = np.random.default_rng(self.seed)
        return weights | initial_enhancement(self.split.graph.size, self.blueprint.step_count, random)

    def _trainer(self, start: Weights, spares_last_links: bool = False) -> Trainer:
        parameters, random = as_parameters(start), np.random.default_rng(self.seed)
        return Trainer(self.split, parameters, random, self.learns_links, spares_last_links=spares_last_links)

    def _validated(self, weights: Weights) -> Fitted:
        return Fitted(weights, self.validator.loss_by_query(as_parameters(weights)))


def _descent(trainer: Trainer, steps: int, rate: float, report: Callable[[int, int], None]) -> Iterator[int]:
    """Warm up, hold the rate, and let it fall to nothing. Yields how many steps are left after each."""
    for done in range(1, steps + 1):
        trainer.step(rate * min(done / WARM_UP_STEPS, 1, 2 * (steps + 1 - done) / steps))
        report(done, steps)
        yield steps - done
