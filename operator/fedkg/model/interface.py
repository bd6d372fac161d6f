"""What the federation's tasks need from the model. Free of torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from fedkg.graph.review import UNDECIDED, Decisions, Review
from fedkg.model.blueprint import Weights
from fedkg.progress import Progress, silent
from fedkg_chaincode.rules.records import Finding

NOTHING_LEARNT = "Nothing was learnt: it ranks links no clearly better than chance."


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
class RelationGain:
    """Link MRR with and without the federation, on links that neither trained nor chose a model."""

    relation: str | None
    """None for all relations together."""
    links: int
    alone: float
    joined: float
    low: float
    high: float
    """The 95% interval of joined - alone."""
    verdict: Literal["better", "worse", "no clear difference", "too few links to tell"]


@dataclass(frozen=True)
class Comparison:
    """Was joining worth it?"""

    gains: tuple[RelationGain, ...]
    """All relations together, then each."""
    kept: Literal["joined", "alone"]
    learnt: bool
    """Whether the kept model ranks links clearly better than chance."""


def describe_comparison(comparison: Comparison) -> list[str]:
    """The answer for all relations, the model kept, and then the answer for each relation."""
    whole, *each = (
        f"{gain.relation or 'All relations'}: {gain.verdict}"
        + (f". MRR {gain.alone:.2f} alone and {gain.joined:.2f} joined" if gain.links else "")
        + f", on {gain.links} held-out link{'s' * (gain.links != 1)}"
        + (f" (the gain is {gain.low:+.2f} to {gain.high:+.2f})." if gain.links > 1 else ".")
        for gain in comparison.gains
    )
    kept = "Kept the federation's model." if comparison.kept == "joined" else "Kept the model trained alone."
    return [whole, kept if comparison.learnt else f"{kept} {NOTHING_LEARNT}", *each]


@dataclass(frozen=True)
class Completion:
    model_file: bytes
    review: Review
    alone: Accuracy
    joined: Accuracy
    comparison: Comparison | None = None


class Learner(Protocol):
    """One member's private side of the model. Every call is repeatable: same arguments, same result."""

    def train(self, weights: Weights, turn: Turn) -> Update:
        """Train the global `weights` on this member's graph."""

    def score(self, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
        """Judge each trainer's update of the global `weights`."""

    def loss(self, weights: Weights) -> float:
        """The loss of the global `weights` on this member's validation links, from 0 to 1."""

    def accuracy(self, weights: Weights) -> Accuracy:
        """How the global `weights` do, as they are, on this member's validation links."""

    def complete(
        self, weights: Weights, decisions: Decisions = UNDECIDED, progress: Progress = silent
    ) -> Completion:
        """Adapt the final `weights` to this member, keep what validates best, and suggest links."""
