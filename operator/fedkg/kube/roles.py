"""Which Job does which of a member's tasks. The operator and the Jobs read the ledger alike. Pure."""

from dataclasses import dataclass
from typing import Literal

from fedkg.member.decide import Task
from fedkg_chaincode.rules.records import View, committee

Role = Literal["trainer", "committee", "complete"]


@dataclass(frozen=True)
class Duty:
    """What one Job is for."""

    role: Role
    round: int

    def task(self, view: View, member: str) -> Task | None:
        """What is due now. The committee's Job also aggregates, for a member without a seat too."""
        head, round_ = view["head"], view["round"]
        if round_ is None or head["round"] != self.round:
            return None
        place = head["step"], head["round"], head["attempt"]
        if self.role == "complete":
            return Task("complete", *place) if head["phase"] == "finished" else None
        # Before the first election, the operator itself sends the empty ballots.
        if not round_["trainers"] or member not in round_["due"] or member in view["acted"]:
            return None
        match self.role, head["phase"]:
            case "trainer", "train":
                return Task("train", *place)
            case "committee", "score":
                return Task("score", *place)
            case "committee", "aggregate" | "recount":
                return Task("aggregate", *place)
        return None

    def is_over(self, view: View, member: str) -> bool:
        """A trainer leaves as soon as it has trained. The committee stays, for a retry or a recount."""
        head, round_ = view["head"], view["round"]
        if self.task(view, member):
            return False
        if head["round"] > self.round or head["phase"] == "finished":
            return True
        has_begun = round_ is not None and head["round"] == self.round and bool(round_["trainers"])
        return self.role == "trainer" and has_begun


def duties(view: View, member: str) -> list[Duty]:
    """The Jobs that a member needs now or soon, the soonest first, and at most one of each role."""
    head, terms, round_ = view["head"], view["terms"], view["round"]
    if terms is None or round_ is None:
        return [Duty("trainer", 1)]
    if member not in terms["members"]:
        return []
    if head["phase"] == "finished":
        return [Duty("complete", head["round"])]
    trainer, judge = Duty("trainer", head["round"]), Duty("committee", head["round"])
    found = [] if trainer.is_over(view, member) else [trainer]
    is_seated = member in committee(round_)
    if is_seated or judge.task(view, member):
        found.append(judge)
    # Training opens with the election itself, so only a trainer that was started on spec can be warm for it.
    is_under_way = head["phase"] != "train" or member in view["acted"]
    has_role = is_seated or member in round_["trainers"]
    if has_role and is_under_way and head["round"] < terms["rules"]["maxRounds"]:
        found.append(Duty("trainer", head["round"] + 1))
    return found
