"""The rules of release 0.1.0, where they differ. Old ledgers replay through them, so they never change."""

from statistics import median_high, median_low
from typing import Any

from fedkg_chaincode.rules import keys, shapes, trust
from fedkg_chaincode.rules.records import ONE, Head, Plan, Round, Rules, Terms, decimal, median
from fedkg_chaincode.rules.state import Records, digest

HEARD_TRUST = trust.SEAT_TRUST * 2 // 3
"""One penalty below a seat. Under this, a rejected trainer's figures do not count toward the limits."""
COUNTED_TRUST = 0
FREE_DISSENT = ONE // 2
"""The mean distance from the medians of a scorer that flatly disagrees on a quarter of the updates."""

RULES = shapes.record(**shapes.RULE_FIELDS)
SUBMISSION = shapes.record(**shapes.SUBMISSION_FIELDS)
BALLOT = shapes.record(**shapes.BALLOT_FIELDS)


def keep_proposal(records: Records, sender: str, terms: Terms) -> None:
    records.put(keys.terms(digest(terms)), terms)


def check_rejoin(records: Records, sender: str) -> None:
    """No limit."""


def check_ballot_size(records: Records, content: Any) -> None:
    """No limit but that of every call."""


def seed(head: Head, terms: Terms, previous: Round | None, number: int) -> str | None:
    return digest([previous["seed"] if previous else head["terms"], number])


def begin(round_: Round, previous: Round | None) -> None:
    """There is no server optimiser. Trainers shorten their own steps with the round's age."""


def judge_scorers(round_: Round, tallies: list[dict[str, int]]) -> None:
    """Honest scorers differ, because their data do. Only distance well beyond the usual one costs trust."""
    gaps: dict[str, list[int]] = {}
    for votes in tallies:
        whole = median(votes.values())
        for scorer, vote in votes.items():
            gaps.setdefault(scorer, []).append(abs(vote - whole))
    distances = {scorer: sum(each) // len(each) for scorer, each in sorted(gaps.items())}
    usual = median(distances.values())
    for scorer, distance in distances.items():
        target = max(0, ONE - 2 * max(0, distance - usual - FREE_DISSENT))
        trust.move_trust(round_, scorer, target)
        if target < trust.SEAT_TRUST:
            trust.report(round_, scorer, "far-from-medians", distance=decimal(distance), usual=decimal(usual))


def plan(round_: Round, rules: Rules) -> Plan:
    accepted, norms = [update["member"] for update in round_["accepted"]], round_["stated_norms"]
    heard = {*accepted, *(each for each in norms if round_["standings"][each]["trust"] >= HEARD_TRUST)}
    samples = median_low(round_["stated_samples"][each] for each in heard)
    return Plan(
        shares=trust.shares(round_, samples * rules["sampleLimit"] // ONE),
        max_norm=median_low(norms[each] for each in heard) * rules["normLimit"] // ONE,
    )


def pardon(round_: Round) -> None:
    """Nothing is undone."""


def has_converged(round_: Round, change: int, rules: Rules) -> bool:
    """A model that the norm limit held still has not: half of the trainers can set that limit to 0."""
    assert round_["plan"] is not None
    limit, threshold = round_["plan"]["max_norm"], rules["convergenceThreshold"]
    typical = median_high(round_["stated_norms"][update["member"]] for update in round_["accepted"])
    return change * typical < threshold * limit if typical > limit else change < threshold
