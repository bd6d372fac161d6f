"""One hostile member's updates."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from fedkg.graph.core import Graph
from fedkg.manifest.federation import Rules
from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.interface import Learner, Turn, Update
from fedkg.model.vectors import Vector, flatten, unflatten
from fedkg.simulate import attacks
from fedkg.simulate.attacks import Attack, Steps

SLEEPER_WAKES = 4
REPLACEMENT_BOOST = 10
INFLATION = 1000
HALVINGS = 4
WANTED_SCORE = 0.8
"""A lower score would pass too, but with less weight in the average."""

_HONEST_STEPS = (Attack.INFLATE, Attack.WITHHOLD, Attack.FALSE_FIGURES, Attack.BLIND_VOTE, Attack.SPLIT)
_HONEST_COUNTS = (Attack.WITHHOLD, Attack.BLIND_VOTE, Attack.SPLIT)


class Attacker:
    def __init__(
        self, attack: Attack, graph: Graph, blueprint: Blueprint, seed: int, learn: Callable[[Graph], Learner]
    ) -> None:
        self._attack, self._graph, self._blueprint = attack, graph, blueprint
        self._seed, self._learn = seed, learn

    def update(
        self, weights: Weights, turn: Turn, seen: Collection[Weights], allies: Collection[Weights] = ()
    ) -> Update:
        """`seen` holds the round's honest updates. With none, its own honest update stands in for them.
        `allies` holds those that other hostile members have published."""
        if self._attack in _HONEST_COUNTS or (self._attack == Attack.SLEEPER and turn.round < SLEEPER_WAKES):
            return self._honest.train(weights, turn)
        samples = INFLATION * len(self._graph.triples)
        if self._attack in _HONEST_STEPS:
            return replace(self._honest.train(weights, turn), samples=samples)
        start = flatten(weights)
        seen = seen or [self._honest.train(weights, turn).weights]
        honest = np.stack([flatten(update) - start for update in seen])
        step = self._forge(weights, turn, honest, [*seen, *allies])
        return Update(unflatten(start + step, weights), samples)

    def _forge(self, weights: Weights, turn: Turn, honest: Steps, published: list[Weights]) -> Vector:
        start, random = flatten(weights), np.random.default_rng([self._seed, turn.round, turn.attempt])

        def step_of(learner: Learner) -> Vector:
            return flatten(learner.train(weights, turn).weights) - start

        match self._attack:
            case Attack.FREE_RIDE:
                return np.zeros_like(start)
            case Attack.SIGN_FLIP | Attack.SLEEPER:
                return -step_of(self._honest)
            case Attack.NOISE:
                return attacks.noise(honest, random)
            case Attack.REPLACEMENT:
                return REPLACEMENT_BOOST * (flatten(self._blueprint.initial_weights(self._seed)) - start)
            case Attack.RELATION_FLIP:
                return step_of(self._poisoned)
            case Attack.ALIE:
                return attacks.alie(honest)
            case Attack.INNER_PRODUCT:
                return attacks.inner_product(honest)
            case Attack.MIN_MAX:
                return attacks.min_max(honest)
            case Attack.COPY:
                return attacks.copy(honest, random)
            case Attack.DECAYING_FLIP:
                return attacks.flip_keeping_decay(step_of(self._honest), start)
            case Attack.WITHIN_LIMITS:
                poison = attacks.flip_keeping_decay(honest.mean(axis=0), start)
            case _:
                poison = step_of(self._poisoned)
        length = Rules().norm_limit * float(np.median(np.linalg.norm(honest, axis=1)))
        poison = attacks.resized(poison, length)
        if self._attack not in (Attack.WITHIN_LIMITS, Attack.CREEPING_BACKDOOR):
            return poison
        return self._held_within_limits(weights, published, step_of(self._honest), poison)

    def _held_within_limits(
        self, weights: Weights, published: list[Weights], cover: Vector, poison: Vector
    ) -> Vector:
        """As much of the poison, in place of its honest step, as its own scorer thinks well of."""
        start, others = flatten(weights), {str(index): each for index, each in enumerate(published)}

        def passes(share: float) -> bool:
            update = unflatten(start + cover + share * (poison - cover), weights)
            return self._honest.score(weights, others | {"own": update})["own"].score >= WANTED_SCORE

        share = float(passes(1))
        for halving in range(1, 1 if share else HALVINGS + 1):
            share += 0.5**halving * passes(share + 0.5**halving)
        return cover + share * (poison - cover)

    @cached_property
    def _honest(self) -> Learner:
        return self._learn(self._graph)

    @cached_property
    def _poisoned(self) -> Learner:
        relations = self._blueprint.relations
        if backdoor := attacks.backdoor(self._attack, relations):
            return self._learn(backdoor.plant(self._graph, np.random.default_rng(self._seed)))
        return self._learn(attacks.flip_relations(self._graph, relations))
