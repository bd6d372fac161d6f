"""What the federation's tasks need from the model. Free of torch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from fedkg.graph.core import Suggestion, Triple
from fedkg.model.blueprint import Weights
from fedkg.progress import Progress, silent
from fedkg_chaincode.rules.records import Finding


@dataclass(frozen=True)
class Turn:
    """When a member trains."""

    round: int = 1
    attempt: int = 1
    age: int = 0
    """Global models made since the founding, the last newcomer or a reopening."""
    trainers: int = 1


@dataclass(frozen=True)
class Update:
    weights: Weights
    samples: int


@dataclass(frozen=True)
class Judgement:
    score: float
    """From -1 to 1. Below 0 is a vote to reject."""
    finding: Finding | None = None


@dataclass(frozen=True)
class Accuracy:
    """Filtered ranking figures on held-out links."""

    relation_mrr: float
    link_mrr: float


@dataclass(frozen=True)
class Completion:
    model_file: bytes
    suggestions: list[Suggestion]
    alone: Accuracy
    joined: Accuracy


class Learner(Protocol):
    """One member's private side of the model. Every call is repeatable: same arguments, same result."""

    def train(self, weights: Weights, turn: Turn) -> Update:
        """Train the global `weights` on this member's graph."""

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        """Judge each trainer's update of the global `weights`."""

    def accuracy(self, weights: Weights) -> Accuracy:
        """How the global `weights` do, as they are, on this member's validation links."""

    def complete(
        self, weights: Weights, rejected: Collection[Triple] = (), progress: Progress = silent
    ) -> Completion:
        """Adapt the final `weights` to this member, keep what validates best, and suggest links."""
