"""What the report shows of a federation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fedkg.model.interface import Accuracy


@dataclass(frozen=True)
class VerdictView:
    member: str
    accepted: bool
    score: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class RoundView:
    number: int
    change: float | None
    """How far the global weights moved, on the scale of `FederationView.threshold`."""
    trust: Mapping[str, float]
    """Each member's trust after the round, from 0 to 1."""
    verdicts: Sequence[VerdictView]
    """In order: where a member trained again, its last verdict is shown."""
    committee: Sequence[str] = ()


@dataclass(frozen=True)
class Gain:
    alone: Accuracy
    joined: Accuracy


@dataclass(frozen=True)
class FederationView:
    member: str
    """Whose report this is."""
    rounds: Sequence[RoundView]
    threshold: float
    converged: bool
    gains: Mapping[str, Gain]
    """By member, for those whose figures are known here."""
