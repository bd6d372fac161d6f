"""A pure function from the ledger's state and who I am to what I do next."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fedkg.member.status import describe, phase_seconds
from fedkg.tasks.sealing import ballot_salt, seal, unseal
from fedkg_chaincode.rules.founding import awaited_approvals, is_between_rounds
from fedkg_chaincode.rules.records import Ballot, Phase, Round, Terms, View, majority
from fedkg_chaincode.rules.state import digest

STAND_IN_SECONDS = 2.0
"""How long each member in line gives the one before it to close a phase."""
IDLE_SECONDS = 60.0

TaskKind = Literal["train", "score", "aggregate", "complete"]
_TASK_KINDS: dict[Phase, TaskKind] = {
    "train": "train",
    "score": "score",
    "aggregate": "aggregate",
    "recount": "aggregate",
    "finished": "complete",
}


@dataclass(frozen=True)
class Identity:
    name: str
    terms: Terms
    """The terms that this member approves."""
    secret: bytes = field(repr=False)


@dataclass(frozen=True)
class Timing:
    """Time on this member's own clock, because a time on the ledger is only its sender's word."""

    waited: float = 0.0
    """Seconds since it first saw the open phase."""
    idle: float = 0.0
    """Seconds since it last saw anyone act."""
    now: int = 0
    """Unix time, to tell people when a phase opened."""


@dataclass(frozen=True)
class Send:
    """A write that needs no graph and no store."""

    operation: str
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class Task:
    kind: TaskKind
    step: int
    round: int
    attempt: int


@dataclass(frozen=True)
class Wait:
    """Decide again when the phase changes, or after `seconds` at the latest."""

    seconds: float
    reason: str
    patience: float = 0.0
    """How long another member's act within this phase may go unread."""


Action = Send | Task | Wait


class Stopwatch:
    """Keeps the `Timing` of one member across its looks at the ledger."""

    def __init__(self) -> None:
        self._seen = (-1, 0, 0)
        self._opened = self._stirred = 0.0

    def observe(self, view: View) -> Timing:
        now = time.monotonic()
        seen = (view["head"]["step"], len(view["acted"]), len(view["expired"]))
        if seen[0] != self._seen[0]:
            self._opened = now
        if seen != self._seen:
            self._seen, self._stirred = seen, now
        return Timing(now - self._opened, now - self._stirred, int(time.time()))


def decide(view: View, me: Identity, timing: Timing) -> Action:
    head, terms, round_ = view["head"], view["terms"], view["round"]
    if send := _agree_on_terms(view, me, timing):
        return send
    if terms is None or round_ is None or me.name not in terms["members"]:
        return Wait(IDLE_SECONDS, describe(view, me.name).summary)
    if head["phase"] == "finished":
        return _task(view)
    if round_["standings"][me.name]["away_since"] and me.name not in view["returned"]:
        return Send("rejoin", {})

    step = head["step"]
    turn = STAND_IN_SECONDS * _closers(round_, terms).index(me.name)
    if len(view["acted"]) == len(round_["due"]) or len(view["expired"]) >= majority(terms["members"]):
        if timing.idle >= turn:
            return Send("close", {"step": step, "now": timing.now})
        return Wait(turn - timing.idle, describe(view, me.name).summary, turn)

    # Stated before any work of its own, or a task that nobody can finish would hold the phase for ever.
    left = phase_seconds(head["phase"], terms["rules"]) - timing.waited
    if left <= 0 and me.name not in view["expired"]:
        return Send("expire", {"step": step})
    if me.name in round_["due"] and me.name not in view["acted"]:
        if head["phase"] == "score" and not round_["trainers"]:
            salt = ballot_salt(me.secret, round_, step)
            empty = Ballot(salt=salt, scores={}, findings={}, faults={}, copies={}, progress=0)
            return Send("commit", {"step": step, "content": seal(empty, me.name, step, me.secret)})
        if head["phase"] != "reveal":
            return _task(view)
        if view["commitment"] and (ballot := unseal(view["commitment"], me.secret)):
            return Send("reveal", {"step": step, "content": ballot})
    return Wait(left if left > 0 else IDLE_SECONDS, describe(view, me.name).summary, turn)


def _agree_on_terms(view: View, me: Identity, timing: Timing) -> Send | None:
    wanted = digest(me.terms)
    if view["approvals"].get(me.name) != wanted:
        return Send("approve", {"terms": me.terms})
    if wanted != view["head"]["terms"] and is_between_rounds(view["head"]):
        members = view["terms"]["members"] if view["terms"] else []
        if not awaited_approvals(members, me.terms, view["approvals"]):
            return Send("adopt", {"terms": wanted, "now": timing.now})
    return None


def _closers(round_: Round, terms: Terms) -> list[str]:
    """Who closes a phase, and who stands in. One at a time, because two closes would conflict."""
    return list(dict.fromkeys(round_["due"] + terms["members"]))


def _task(view: View) -> Task:
    head = view["head"]
    return Task(_TASK_KINDS[head["phase"]], head["step"], head["round"], head["attempt"])
