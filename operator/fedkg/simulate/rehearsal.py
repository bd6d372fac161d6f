"""Hostile members for a simulation. They know each other, and see the honest updates before making theirs."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.graph.review import UNDECIDED, Decisions
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_view
from fedkg.manifest.member import MemberConfig
from fedkg.member.runner import MakeLearner
from fedkg.model.blueprint import Blueprint, Weights
from fedkg.model.interface import Accuracy, Completion, Judgement, Learner, Turn, Update
from fedkg.progress import Progress, silent
from fedkg.simulate.attacker import SLEEPER_WAKES, Attacker
from fedkg.simulate.attacks import Attack
from fedkg.simulate.folder import published_updates
from fedkg.store.weights import decode
from fedkg_chaincode.rules.records import Round, committee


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


@dataclass(frozen=True)
class Plot:
    """What a hostile member knows beyond its own graph."""

    hostile: Mapping[str, Attack]
    config: MemberConfig
    out: Path
    make_learner: MakeLearner

    def round(self) -> Round:
        with closing(open_ledger(self.config.ledger, self.config.member)) as ledger:
            round_ = read_view(ledger)["round"]
        assert round_ is not None
        return round_

    def updates(self, number: int, blueprint: Blueprint) -> list[tuple[str, Weights]]:
        """Those published so far in one round, with their authors."""
        return [
            (member, decode(path.read_bytes(), blueprint.shapes()))
            for member, paths in published_updates(self.out, number).items()
            for path in paths
        ]


class HostileLearner:
    def __init__(self, plot: Plot, graph: Graph, blueprint: Blueprint, private: Path, seed: int) -> None:
        self._plot, self._blueprint, self._member = plot, blueprint, plot.config.member
        self._attack = plot.hostile[self._member]
        self._honest = plot.make_learner(graph, blueprint, private, seed)

        def learn(own: Graph) -> Learner:
            if own is graph:
                return self._honest
            return plot.make_learner(own, blueprint, private / "poisoned", seed)

        self._attacker = Attacker(self._attack, graph, blueprint, seed, learn)

    def train(self, weights: Weights, turn: Turn) -> Update:
        hostile, published = self._plot.hostile, self._plot.updates(turn.round, self._blueprint)
        seen = [update for member, update in published if member not in hostile]
        allies = [update for member, update in published if member in hostile and member < self._member]
        return self._attacker.update(weights, turn, seen, allies)

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        """Allies get full marks. The others are voted down by a bloc that can win or wants a split, and no
        more of them than leaves its ballots standing."""
        hostile, round_ = self._plot.hostile, self._plot.round()
        if self._attack == Attack.SLEEPER and round_["number"] < SLEEPER_WAKES:
            return self._honest.score(weights, updates)
        seated = committee(round_)
        if self._attack == Attack.BLIND_VOTE:
            return dict.fromkeys(updates, Judgement(1.0))
        if self._attack == Attack.SPLIT or 2 * sum(member in hostile for member in seated) >= len(seated):
            victims = [trainer for trainer in updates if trainer not in hostile]
            if 2 * len(hostile) < len(round_["standings"]):
                victims = victims[: len(updates.keys() - {self._member}) // 2]
            judged = dict.fromkeys(updates, Judgement(0.0)) | dict.fromkeys(
                victims, Judgement(-1.0, "harmful")
            )
        else:
            judged = self._honest.score(weights, updates)
        return judged | {trainer: Judgement(1.0) for trainer in updates if trainer in hostile}

    def loss(self, weights: Weights) -> float:
        """A loss that never falls reports no progress."""
        return 1.0 if self._attack == Attack.FALSE_FIGURES else self._honest.loss(weights)

    def accuracy(self, weights: Weights) -> Accuracy:
        return self._honest.accuracy(weights)

    def complete(
        self, weights: Weights, decisions: Decisions = UNDECIDED, progress: Progress = silent
    ) -> Completion:
        return self._honest.complete(weights, decisions, progress)
