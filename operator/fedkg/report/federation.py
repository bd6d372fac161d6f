"""What the report shows of a federation's ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fedkg.model.interface import Comparison
from fedkg.report.reasons import in_both_languages
from fedkg_chaincode.rules.records import ONE, Round, Terms, committee


@dataclass(frozen=True)
class Event:
    """A verdict on one attempt of a member, or an incident."""

    member: str
    kind: str
    """One of accepted, rejected, incident and suspended."""
    reason: tuple[str, str]
    """In English and in Chinese."""
    attempt: int | None = None


@dataclass(frozen=True)
class RoundView:
    number: int
    outcome: str
    change: float | None
    """How far the global weights moved, on the scale of `FederationView.threshold`."""
    trust: Mapping[str, float]
    """Each member's trust after the round, from 0 to 1."""
    committee: Sequence[str]
    excluded: Sequence[str]
    """Those who sat the round out, suspended."""
    events: Sequence[Event]


@dataclass(frozen=True)
class FederationView:
    rounds: Sequence[RoundView]
    threshold: float
    comparison: Comparison | None


def federation_view(rounds: Sequence[Round], terms: Terms, comparison: Comparison | None) -> FederationView:
    views = map(_round_view, rounds)
    return FederationView(
        [view for view in views if view.outcome != "open" or view.events],
        terms["rules"]["convergenceThreshold"] / ONE,
        comparison,
    )


def _round_view(round_: Round) -> RoundView:
    verdicts = [
        Event(
            each["member"],
            "accepted" if each["accepted"] else "rejected",
            in_both_languages(each["reason"]),
            each["attempt"],
        )
        for each in round_["verdicts"]
    ]
    incidents = [
        Event(
            each["member"],
            "suspended" if each["code"] == "suspended" else "incident",
            in_both_languages(each["reason"]),
        )
        for each in round_["incidents"]
    ]
    standings, taking_part = round_["standings"], {*committee(round_), *round_["trainers"]}
    return RoundView(
        number=round_["number"],
        outcome=round_["outcome"],
        change=round_["model"]["change"] / ONE if round_["model"] else None,
        trust={member: standing["trust"] / ONE for member, standing in standings.items()},
        committee=committee(round_),
        excluded=[
            member
            for member, standing in standings.items()
            if standing["suspended_through"] >= round_["number"] and member not in taking_part
        ],
        events=verdicts + incidents,
    )
