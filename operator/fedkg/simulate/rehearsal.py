"""Hostile members for a simulation. They know each other, and see the honest updates before making theirs."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.review import UNDECIDED, Decisions
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_view
from fedkg.manifest.member import MemberConfig
from fedkg.member.runner import MakeLearner
from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.interface import Accuracy, Completion, Judgement, Learner, Turn, Update
from fedkg.model.vectors import Vector, flatten, unflatten
from fedkg.progress import Progress, silent
from fedkg.simulate import attacks
from fedkg.simulate.attacks import Attack, Backdoor, Steps
from fedkg.simulate.folder import published_updates
from fedkg.store.weights import decode
from fedkg_chaincode.rules.records import committee

SLEEPER_WAKES = 4
REPLACEMENT_BOOST = 10
INFLATION = 1000


def parse_hostile(options: Collection[str]) -> dict[str, Attack]:
    """Each option is MEMBER=ATTACK."""
    hostile: dict[str, Attack] = {}
    for option in options:
        member, _, attack = option.rpartition("=")
        attack = attack.lower()
        if not member or attack not in set(Attack):
            raise InputError(f"--hostile {option}: write MEMBER=ATTACK, with one of {', '.join(Attack)}.")
        if hostile.setdefault(member, Attack(attack)) != attack:
            raise InputError(f"--hostile {option}: {member} already has an attack. Give each member one.")
    return hostile


def check_hostile(hostile: Collection[str], members: Collection[str], folder: Path) -> None:
    if unknown := sorted(set(hostile) - set(members)):
        raise InputError(
            f"{folder}: it has no member {', '.join(unknown)} to make hostile. "
            f"Choose among {', '.join(sorted(members))}."
        )
    if 2 * len(hostile) > len(members):
        raise InputError(
            f"{folder}: {len(hostile)} hostile members are a majority of {len(members)}, and a majority "
            f"rules the ledger. Make at most {len(members) // 2} hostile."
        )


class Attacker:
    """Makes one hostile member's updates."""

    def __init__(
        self, attack: Attack, graph: Graph, blueprint: Blueprint, seed: int, learn: Callable[[Graph], Learner]
    ) -> None:
        self._attack, self._graph, self._blueprint = attack, graph, blueprint
        self._seed, self._learn = seed, learn

    def update(self, weights: Weights, turn: Turn, seen: Collection[Weights]) -> Update:
        """`seen` holds the round's honest updates. With none, its own honest update stands in for them."""
        start, attack = flatten(weights), self._attack
        if attack in _TRAINING:
            update = self._learner.train(weights, turn)
            if attack == Attack.SIGN_FLIP or (attack == Attack.SLEEPER and turn.round >= SLEEPER_WAKES):
                return replace(update, weights=unflatten(2 * start - flatten(update.weights), weights))
            return replace(update, samples=update.samples * INFLATION) if attack == Attack.INFLATE else update
        seen = seen or [self._learner.train(weights, turn).weights]
        honest = np.stack([flatten(update) - start for update in seen])
        step = self._forge(start, honest, np.random.default_rng([self._seed, turn.round, turn.attempt]))
        return Update(unflatten(start + step, weights), len(self._graph.triples))

    def _forge(self, start: Vector, honest: Steps, random: np.random.Generator) -> Vector:
        match self._attack:
            case Attack.NOISE:
                return attacks.noise(honest, random)
            case Attack.REPLACEMENT:
                return REPLACEMENT_BOOST * (flatten(self._blueprint.initial_weights(self._seed)) - start)
            case Attack.ALIE:
                return attacks.alie(honest)
            case Attack.INNER_PRODUCT:
                return attacks.inner_product(honest)
            case Attack.MIN_MAX:
                return attacks.min_max(honest)
            case Attack.COPY:
                return attacks.copy(honest, random)
        return np.zeros_like(start)

    @cached_property
    def _learner(self) -> Learner:
        graph, relations = self._graph, self._blueprint.relations
        if self._attack == Attack.RELATION_FLIP:
            graph = attacks.flip_relations(graph, relations)
        elif self._attack == Attack.BACKDOOR:
            graph = Backdoor.among(relations).plant(graph, np.random.default_rng(self._seed))
        return self._learn(graph)


_TRAINING = frozenset(
    (Attack.SIGN_FLIP, Attack.RELATION_FLIP, Attack.BACKDOOR, Attack.INFLATE, Attack.SLEEPER, Attack.WITHHOLD)
)


@dataclass(frozen=True)
class Plot:
    """What a hostile member knows beyond its own graph."""

    hostile: Mapping[str, Attack]
    config: MemberConfig
    out: Path
    make_learner: MakeLearner


class HostileLearner:
    def __init__(self, plot: Plot, graph: Graph, blueprint: Blueprint, private: Path, seed: int) -> None:
        self._plot, self._shapes = plot, blueprint.shapes()
        self._attack = plot.hostile[plot.config.member]
        self._honest = plot.make_learner(graph, blueprint, private, seed)
        self._attacker = Attacker(
            self._attack, graph, blueprint, seed, lambda own: plot.make_learner(own, blueprint, private, seed)
        )

    def train(self, weights: Weights, turn: Turn) -> Update:
        files = published_updates(self._plot.out, turn.round)
        seen = [
            decode(path.read_bytes(), self._shapes)
            for member, paths in files.items()
            if member not in self._plot.hostile
            for path in paths
        ]
        return self._attacker.update(weights, turn, seen)

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        """Allies get full marks. The others are voted down only by a bloc that can win, and no more of
        them than leaves its ballots standing."""
        config, hostile = self._plot.config, self._plot.hostile
        with closing(open_ledger(config.ledger, config.member)) as ledger:
            round_ = read_view(ledger)["round"]
        assert round_ is not None
        if self._attack == Attack.SLEEPER and round_["number"] < SLEEPER_WAKES:
            return self._honest.score(weights, updates)
        seated = committee(round_)
        if 2 * sum(member in hostile for member in seated) >= len(seated):
            victims = [trainer for trainer in updates if trainer not in hostile]
            if 2 * len(hostile) < len(round_["standings"]):
                victims = victims[: len(updates.keys() - {config.member}) // 2]
            judged = dict.fromkeys(updates, Judgement(0.0)) | dict.fromkeys(
                victims, Judgement(-1.0, "harmful")
            )
        else:
            judged = self._honest.score(weights, updates)
        return judged | {trainer: Judgement(1.0) for trainer in updates if trainer in hostile}

    def loss(self, weights: Weights) -> float:
        return self._honest.loss(weights)

    def accuracy(self, weights: Weights) -> Accuracy:
        return self._honest.accuracy(weights)

    def complete(
        self, weights: Weights, decisions: Decisions = UNDECIDED, progress: Progress = silent
    ) -> Completion:
        return self._honest.complete(weights, decisions, progress)
