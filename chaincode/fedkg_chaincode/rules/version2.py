"""The current rules, where they differ from version 1.

A minority of the members can be most of one round's trainers, or most of its committee. So whatever could
end or freeze a run is a median over all members.
"""

from statistics import median_low
from typing import Any

from fedkg_chaincode.rules import keys, shapes, trust
from fedkg_chaincode.rules.election import has_everyone_in_both_roles
from fedkg_chaincode.rules.head import has_returned, read_head
from fedkg_chaincode.rules.records import (
    ONE,
    Head,
    Optimiser,
    Plan,
    Round,
    Rules,
    Terms,
    majority,
    median,
)
from fedkg_chaincode.rules.state import Records, Refused, canonical, digest

MOST_APPROVALS = 32
"""From a member in one phase, and from anyone else in all. Each can invalidate an `adopt` on Fabric."""
COUNTED_TRUST = trust.SEAT_TRUST
"""Or the distrusted could fill the trainers' side while the trusted sit, and too few updates would pass."""
FEWEST_PATIENT_ROUNDS = 5
"""Early rounds move far and overshoot, so none spends more than its share of the patience."""

_PROGRESS = shapes.integer(-ONE, ONE)
RULES = shapes.record(
    **shapes.RULE_FIELDS,
    serverRate=shapes.integer(1, 100 * ONE),
    serverMomentum=shapes.integer(0, ONE - 1),
    minProgress=shapes.integer(1, ONE),
    patience=shapes.integer(0, 100 * ONE),
    rateDecay=shapes.integer(1, ONE - 1),
)
SUBMISSION = shapes.record(**shapes.SUBMISSION_FIELDS, progress=shapes.nullable(_PROGRESS))
BALLOT = shapes.record(**shapes.BALLOT_FIELDS, progress=_PROGRESS)


def keep_proposal(records: Records, sender: str, terms: Terms) -> None:
    """Over the sender's last one, in a key that nobody else's write reads."""
    step = 0 if records.get(keys.duty(sender)) is None else read_head(records)["step"]
    counted_step, count = records.get(keys.approval_count(sender)) or (step, 0)
    count = count + 1 if counted_step == step else 1
    if count > MOST_APPROVALS:
        raise Refused(
            f"{sender} has approved terms {MOST_APPROVALS} times, the most for a member in one phase and "
            "for anyone else in all. Do two of its processes have different manifests?"
        )
    records.put(keys.approval_count(sender), [step, count])
    records.put(keys.proposal(sender), terms)


def check_rejoin(records: Records, sender: str) -> None:
    """Once for each absence, because `close` reads the key that it writes."""
    round_: Round = records.get(keys.round_(read_head(records)["round"]))
    if not round_["standings"][sender]["away_since"] or has_returned(records, round_, sender):
        raise Refused(f"{sender} is not away, or has already said that it is back")


def check_ballot_size(records: Records, content: Any) -> None:
    """Room for every member's name in each of a ballot's tables, sealed or not."""
    members = records.get(keys.terms(read_head(records)["terms"]))["members"]
    limit = 512 * (len(members) + 1) + 6 * len(canonical(members))
    if len(canonical(content)) > limit:
        raise Refused(f"a ballot on {len(members)} members is over the limit of {limit} bytes")


def seed(head: Head, terms: Terms, previous: Round | None, number: int) -> str | None:
    """Never from the terms, whose drafter could try one draft after another."""
    if previous is None:
        return digest(number) if has_everyone_in_both_roles(terms) else None
    return previous["seed"] if previous["number"] == number else digest([previous["seed"], number])


def begin(round_: Round, previous: Round | None) -> None:
    base = round_["base"]
    fresh = Optimiser(best=base, previous=base, rate=ONE, stalled=0, reports={}, progress=None)
    if previous and round_["age"] and (last := previous.get("optimiser")):
        fresh.update({"best": last["best"], "rate": last["rate"], "stalled": last["stalled"]})
        fresh["previous"] = previous["base"] if previous["model"] else last["previous"]
    round_["optimiser"] = fresh


def judge_scorers(round_: Round, tallies: list[dict[str, int]]) -> None:
    """Only training earns trust. So voting blindly earns nothing, and dissenting from a bloc is free."""


def plan(round_: Round, rules: Rules) -> Plan:
    """Also keeps the figures of each update that a scorer found sound, and applies the reports."""
    standings = round_["standings"]
    for member, verdict in {each["member"]: each for each in round_["verdicts"]}.items():
        # One scorer's copy is enough, or a captured committee could leave only its allies' figures.
        if len(verdict["addresses"]) > 1:
            standings[member]["norm"] = round_["stated_norms"][member]
            standings[member]["samples"] = round_["stated_samples"][member]
    known = [standing for standing in standings.values() if "norm" in standing]
    rate = _reduce_on_plateau(round_, rules)
    samples = median_low(each["samples"] for each in known)
    return Plan(
        shares=trust.shares(round_, samples * rules["sampleLimit"] // ONE),
        max_norm=median_low(each["norm"] for each in known) * rules["normLimit"] // ONE,
        step_factor=rate * rules["serverRate"] // ONE,
        momentum_factor=rate * rules["serverMomentum"] // ONE,
    )


def _reduce_on_plateau(round_: Round, rules: Rules) -> int:
    optimiser, base = round_["optimiser"], round_["base"]
    if base and optimiser["best"] != base:
        optimiser["progress"] = progress = median(optimiser["reports"].values())
        if progress >= rules["minProgress"]:
            optimiser["best"], optimiser["stalled"] = base, 0
        else:
            # A distance, because small members take short steps and need more rounds to show a gain.
            moved = base["change"] * ONE // max(optimiser["rate"], 1)
            optimiser["stalled"] += min(moved, max(rules["patience"] // FEWEST_PATIENT_ROUNDS, 1))
            if optimiser["stalled"] > rules["patience"]:
                optimiser["rate"] = optimiser["rate"] * rules["rateDecay"] // ONE
    return optimiser["rate"]


def pardon(round_: Round) -> None:
    """Or a bloc that captured one committee could keep the others out of every later one."""
    standings = round_["standings"]
    if round_["plan"] and not round_["model"]:
        # Nobody can average a file that a captured committee passed and no store holds.
        for standing in standings.values():
            standing["away_since"] = 0
    distrusted = [member for member, standing in standings.items() if standing["trust"] < trust.SEAT_TRUST]
    if len(distrusted) >= majority(list(standings)):
        for member, standing in standings.items():
            standing.update({"trust": trust.FIRST_TRUST, "suspensions": 0, "suspended_through": 0})
            if member in distrusted:
                trust.report(round_, member, "trust-reset", distrusted=len(distrusted))


def has_converged(round_: Round, change: int, rules: Rules) -> bool:
    """A captured round can hold the model still. So a small change must come on a plateau, or thrice."""
    optimiser, threshold = round_["optimiser"], rules["convergenceThreshold"]
    earlier = round_["base"], optimiser["previous"]
    thrice = earlier[0] != earlier[1] and all(model and model["change"] < threshold for model in earlier)
    return change < threshold and (optimiser["stalled"] > rules["patience"] or thrice)
