"""One member's private side of a federation: it trains, judges others' updates, and completes its graph."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fedkg.committee.judging import judge
from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.review import UNDECIDED, Decisions
from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.file import Model
from fedkg.model.interface import Accuracy, Completion, Judgement, Turn, Update
from fedkg.model.network.enhancement import initial_enhancement, realign
from fedkg.model.network.features import as_parameters, as_weights
from fedkg.model.training.holdout import Split
from fedkg.model.training.trainer import LINK_QUERIES, STEPS_PER_EPOCH, Trainer
from fedkg.model.training.validation import FOR_PROGRESS, FOR_SCORING, Validator
from fedkg.privacy.withholding import FEWEST_TAUGHT, Withholding
from fedkg.progress import Progress, silent

FIRST_RATE = 0.02
FULL_RATE_ROUNDS = 7
RATE_DECAY = 0.3
"""Under version 1 of the rules, trainers shrink their own steps, by this much in each later round."""
FULL_RATE_LINKS = 50
LINKS_PER_STEP, FEWEST_STEPS = 10, 3
"""A trainer with few links would learn them by heart and be rejected, so it takes fewer and shorter steps."""
QUERIES_OF_ALL_TRAINERS = 1600
"""Averaging cancels the noise of small batches, so many trainers need fewer ranked queries each."""
FEWEST_QUERIES = 96
AFTER_ALL_ROUNDS = 999_999


class GraphLearner:
    def __init__(self, graph: Graph, blueprint: Blueprint, private_folder: Path, seed: int) -> None:
        if not set(graph.relations) & set(blueprint.relations):
            raise InputError(
                f"The graph has none of the federation's relations ({', '.join(blueprint.relations)}). "
                "Map its relation names onto them."
            )
        self._graph, self._blueprint, self._folder, self._seed = graph, blueprint, private_folder, seed

    def train(self, weights: Weights, turn: Turn) -> Update:
        if not (epochs := self._blueprint.settings.local_epochs):
            return Update(weights, len(self._split.links))
        random, withholding = np.random.default_rng([self._seed, turn.round, turn.attempt]), self._withholding
        parameters = as_parameters(weights | self._enhancement_before(turn.round, random))
        trainer = Trainer(
            withholding.split,
            parameters,
            random,
            link_queries=int(np.clip(QUERIES_OF_ALL_TRAINERS // turn.trainers, FEWEST_QUERIES, LINK_QUERIES)),
            spares_last_links=True,
            taught=withholding.taught,
            pair_weights=withholding.pair_weights,
            shares_steps=True,
        )
        samples = int(withholding.taught.sum())
        # A second attempt follows rejection, so it treads more carefully.
        rate = FIRST_RATE * min(1, max(samples, FEWEST_TAUGHT) / FULL_RATE_LINKS) / turn.attempt
        rate *= RATE_DECAY ** max(0, turn.age + 1 - FULL_RATE_ROUNDS)
        for _ in range(epochs * int(np.clip(samples // LINKS_PER_STEP, FEWEST_STEPS, STEPS_PER_EPOCH))):
            trainer.step(rate)
        trained = as_weights(parameters)
        Model(self._blueprint, trained, tuple(self._split.graph.entities)).save(self._checkpoint(turn.round))
        for stale in self._checkpoints_before(turn.round)[:-1]:
            stale.unlink()
        return Update({name: trained[name] for name in weights}, samples)

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        return judge(self._validator, weights, updates)

    def loss(self, weights: Weights) -> float:
        return self._progress_validator.ranking_loss(as_parameters(weights))

    def accuracy(self, weights: Weights) -> Accuracy:
        return self._validator.accuracy(as_parameters(weights))

    def complete(
        self, weights: Weights, decisions: Decisions = UNDECIDED, progress: Progress = silent
    ) -> Completion:
        # Not at the top, where every trainer and committee Job would wait for SciPy and NetworkX.
        from fedkg.model.completion.completer import Completer
        from fedkg.model.training.comparison import compare
        from fedkg.model.training.fitting import Fitter, select_model

        # Relations outside the terms take no part in the rounds, and join the model here.
        own = tuple(name for name in self._graph.relations if name not in self._blueprint.relations)
        blueprint = replace(self._blueprint, relations=self._blueprint.relations + own)
        split = Split(self._graph, blueprint, reserves=True) if own else self._split
        fitter = Fitter(split, blueprint, self._seed)
        alone = fitter.from_nothing(progress)
        enhancement = self._enhancement_before(AFTER_ALL_ROUNDS, np.random.default_rng(self._seed))
        joined = select_model(fitter.from_shared(weights | enhancement, progress))
        keeps_own = select_model([joined, alone]) is alone
        blended = fitter.blended(alone), fitter.blended(joined)
        model = fitter.finish(blended[not keeps_own])
        comparison, accuracies = compare(split, *blended, "alone" if keeps_own else "joined")
        review = Completer(self._graph, model).review(decisions, progress)
        return Completion(model.to_bytes(), review, accuracies[0], accuracies[not keeps_own], comparison)

    @cached_property
    def _split(self) -> Split:
        return Split(self._graph, self._blueprint, reserves=True)

    @cached_property
    def _withholding(self) -> Withholding:
        return Withholding(self._split, self._seed)

    @cached_property
    def _validator(self) -> Validator:
        return Validator(self._split, self._blueprint.settings.path_length, FOR_SCORING)

    @cached_property
    def _progress_validator(self) -> Validator:
        return Validator(self._split, self._blueprint.settings.path_length, FOR_PROGRESS)

    def _enhancement_before(self, round_number: int, random: np.random.Generator) -> Weights:
        """Read from an earlier round's file, so that a round repeated after a crash starts as it did."""
        graph = self._split.graph
        fresh = initial_enhancement(graph.size, graph.step_count, random)
        for path in self._checkpoints_before(round_number)[-1:]:
            saved = Model.load(path)
            if saved.blueprint.relations == self._blueprint.relations:
                return realign({name: saved.weights[name] for name in fresh}, saved.entities, graph.entities)
        return fresh

    def _checkpoint(self, round_number: int) -> Path:
        return self._folder / f"enhancement-{round_number:06}.safetensors"

    def _checkpoints_before(self, round_number: int) -> list[Path]:
        return sorted(
            path for path in self._folder.glob("enhancement-*") if path < self._checkpoint(round_number)
        )
