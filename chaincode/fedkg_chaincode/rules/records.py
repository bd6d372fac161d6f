"""The records on the ledger. Every fraction is a whole number of millionths."""

from collections.abc import Iterable
from typing import Any, Literal, NotRequired, TypedDict

RULES_VERSION = 2
"""The latest version of the rules, keys and records. Terms name theirs, so old history can be replayed."""
ONE = 1_000_000

Phase = Literal["founding", "train", "score", "reveal", "aggregate", "recount", "finished"]
OPEN_PHASES: tuple[Phase, ...] = ("train", "score", "reveal", "aggregate", "recount")
Fault = Literal[
    "unavailable", "wrong-size", "wrong-digest", "malformed", "misshapen", "non-finite", "false-norm"
]
Finding = Literal[
    "harmful", "opposed", "outlying", "untrained", "duplicated", "reversed", "shifted", "swollen", "forcing"
]
"""Only scorers of release 0.1.0 name the last four, and its contract does not know `outlying`."""


class Rules(TypedDict):
    """Spelled as in the manifest, which describes each field."""

    version: int
    maxRounds: int
    convergenceThreshold: int
    seats: int
    minTrainers: int
    maxConsecutiveTerms: int
    enoughUpdates: int
    maxAttempts: int
    maxBias: int
    normLimit: int
    sampleLimit: int
    suspensionRounds: int
    extraAggregators: int
    workSeconds: int
    revealSeconds: int
    retainRounds: int
    serverRate: int
    """This and the fields below are absent from terms of version 1."""
    serverMomentum: int
    minProgress: int
    patience: int
    rateDecay: int


class Terms(TypedDict):
    members: list[str]
    relations: list[dict[str, Any]]
    model: dict[str, Any]
    seed: int
    rules: Rules


class Head(TypedDict):
    """Where the federation stands. Small, because every transaction reads it."""

    format: int
    """The version of the rules in force."""
    step: int
    """Counts phases from the founding. A call names its step, so a late one cannot land in a later phase."""
    round: int
    attempt: int
    phase: Phase
    terms: str
    """Digest of the terms in force."""
    opened_by: str
    opened_at: int
    """Unix seconds on `opened_by`'s clock. Shown to people; no rule depends on it."""


class Address(TypedDict):
    store: str
    """The member whose store holds the file. Readers map it to an endpoint by their own configuration."""
    key: str
    sha256: str
    size: int


class Submission(TypedDict):
    address: Address
    samples: int
    norm: int
    """Distance from the global model, as the trainer states it. Scorers measure it."""
    progress: NotRequired[int | None]
    """As in a ballot. None from a trainer that has a seat too."""


class Commitment(TypedDict):
    digest: str
    sealed: str
    """The ballot, encrypted by its author for itself, so that it can reveal after any restart."""


class Ballot(TypedDict):
    salt: str
    scores: dict[str, int]
    findings: dict[str, Finding]
    """Why a score is low."""
    faults: dict[str, Fault]
    copies: dict[str, str]
    """For each scored trainer, the key of the scorer's own copy of its update."""
    progress: NotRequired[int]
    """The gain in the scorer's smooth validation MRR, from the best global model to the round's base."""


class Aggregate(TypedDict):
    address: Address
    change: int
    """Distance from the previous global model, relative to that model's norm."""


class Standing(TypedDict):
    """One row of the trust table."""

    trust: int
    terms: int
    """Consecutive rounds on the committee."""
    suspensions: int
    suspended_through: int
    """Last round of its latest suspension."""
    away_since: int
    """The step whose deadline it missed, or 0. Nobody waits for a member that is away."""
    spoilt_ballots: NotRequired[int]
    """Its latest terms in a row in which it withheld or falsified a ballot, if there are any."""
    norm: NotRequired[int]
    """Of its latest update that a scorer found sound, in a round that had enough."""
    samples: NotRequired[int]


class Verdict(TypedDict):
    member: str
    attempt: int
    accepted: bool
    code: str
    reason: str
    score: int | None
    priority_median: int | None
    random_median: int | None
    addresses: list[Address]
    """The trainer's file, then the scorers' copies."""


class LocalUpdate(TypedDict):
    member: str
    addresses: list[Address]
    samples: int
    merit: int
    """Its score, held above 0 and at most 1. It scales the update's share and the trust that it earns."""
    count: int
    """Updates accepted in this round so far, this one included."""


class Plan(TypedDict):
    """How the accepted updates are to be averaged."""

    shares: dict[str, int]
    max_norm: int
    step_factor: NotRequired[int]
    """Multiplies the averaged step. 1 if absent."""
    momentum_factor: NotRequired[int]
    """Multiplies the step from the previous global model to the base. 0 if absent."""


class GlobalModel(TypedDict):
    round: int
    addresses: list[Address]
    """One for each aggregator that reached this result."""
    change: int


class Optimiser(TypedDict):
    """The server optimiser's state. A model that is None is the initial weights."""

    best: GlobalModel | None
    """The model from which progress is measured."""
    previous: GlobalModel | None
    """The model before the round's base. The base itself after a reset, which leaves no momentum."""
    rate: int
    stalled: int
    """The patience spent: the changes since the best model, each as at the full rate, and capped."""
    reports: dict[str, int]
    """The progress that each member reports in this round."""
    progress: int | None
    """Their median, once the round has enough updates. None while the base is the best model."""


class Incident(TypedDict):
    member: str
    code: str
    reason: str


class Round(TypedDict):
    number: int
    age: int
    """Global models made since the founding, the last newcomer or a reopening."""
    terms: str
    seed: str
    priority: list[str]
    random: list[str]
    trainers: list[str]
    """Empty, like the seats, while the members make the seed of the first election."""
    due: list[str]
    """Who is to act in the open phase."""
    standings: dict[str, Standing]
    ws: int
    bs: int
    base: GlobalModel | None
    """The model that this round starts from. With none, the initial weights follow from the terms."""
    submissions: dict[str, Submission]
    """The updates under judgement."""
    stated_norms: dict[str, int]
    stated_samples: dict[str, int]
    verdicts: list[Verdict]
    accepted: list[LocalUpdate]
    optimiser: NotRequired[Optimiser]
    """Absent under version 1."""
    plan: Plan | None
    model: GlobalModel | None
    incidents: list[Incident]
    outcome: Literal["open", "aggregated", "abandoned", "converged"]


class View(TypedDict):
    """All that a member needs to know to act."""

    head: Head
    terms: Terms | None
    round: Round | None
    acted: list[str]
    expired: list[str]
    """Members who state that the open phase's deadline has passed."""
    approvals: dict[str, str]
    """The digest of the terms that each member last approved."""
    proposals: dict[str, Terms]
    """Approved terms that are not in force, by digest."""
    returned: list[str]
    """Members who were away and have said that they are back."""
    commitment: Commitment | None
    """The asker's own, while ballots are being revealed."""


def committee(round_: Round) -> list[str]:
    return round_["priority"] + round_["random"]


def latest_model(round_: Round) -> GlobalModel | None:
    return round_["model"] or round_["base"]


def majority(members: list[str]) -> int:
    return len(members) // 2 + 1


def median(values: Iterable[int]) -> int:
    ordered = sorted(values)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) // 2


def decimal(millionths: int) -> str:
    return f"{millionths / ONE:.2f}"
