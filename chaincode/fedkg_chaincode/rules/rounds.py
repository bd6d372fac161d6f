"""Open a round, plan its aggregate, and end it."""

from copy import deepcopy
from statistics import median_high, median_low

from fedkg_chaincode.rules import keys, trust
from fedkg_chaincode.rules.election import elect
from fedkg_chaincode.rules.head import open_phase
from fedkg_chaincode.rules.records import ONE, Head, Plan, Round, Rules, Terms, committee, latest_model
from fedkg_chaincode.rules.state import Records, digest


def open_round(records: Records, head: Head, terms: Terms, previous: Round | None, number: int) -> None:
    known = deepcopy(previous["standings"]) if previous else {}
    standings = {member: known.get(member) or trust.newcomer() for member in terms["members"]}
    seed = digest([previous["seed"] if previous else head["terms"], number])
    roles = elect(standings, number, seed, set(previous["trainers"] if previous else ()), terms["rules"])
    round_ = Round(
        number=number,
        age=_age(previous, terms),
        terms=head["terms"],
        seed=seed,
        priority=roles.priority,
        random=roles.random,
        trainers=roles.trainers,
        due=[],
        standings=standings,
        ws=previous["ws"] if previous else ONE // 2,
        bs=min(previous["bs"], terms["rules"]["maxBias"]) if previous else terms["rules"]["maxBias"] // 2,
        base=latest_model(previous) if previous else None,
        submissions={},
        stated_norms={},
        stated_samples={},
        verdicts=[],
        accepted=[],
        plan=None,
        model=None,
        incidents=[],
        outcome="open",
    )
    head["round"], head["attempt"] = number, 1
    open_phase(records, head, round_, "train", roles.trainers)


def _age(previous: Round | None, terms: Terms) -> int:
    if (
        not previous
        or previous["outcome"] == "converged"
        or set(terms["members"]) - set(previous["standings"])
    ):
        return 0
    return previous["age"] + (previous["model"] is not None)


def enough_updates(round_: Round, rules: Rules) -> int:
    trainers = len(round_["trainers"])
    return min(rules["enoughUpdates"], trainers) or trainers // 3 + 1


def plan_aggregate(round_: Round, rules: Rules) -> Plan:
    """The limits come from rejected trainers too, so that a captured committee cannot move them. Only
    repeated offenders have no say."""
    accepted, norms = [update["member"] for update in round_["accepted"]], round_["stated_norms"]
    heard = {*accepted, *(each for each in norms if round_["standings"][each]["trust"] >= trust.HEARD_TRUST)}
    most_samples = median_low(round_["stated_samples"][each] for each in heard) * rules["sampleLimit"] // ONE
    return Plan(
        shares={
            update["member"]: min(update["samples"], most_samples)
            * max(1, round_["standings"][update["member"]]["trust"] * update["merit"] // ONE)
            for update in round_["accepted"]
        },
        max_norm=median_low(norms[each] for each in heard) * rules["normLimit"] // ONE,
    )


def _has_converged(round_: Round, change: int, rules: Rules) -> bool:
    """A model that the norm limit held still has not: half of the trainers can set that limit to 0."""
    assert round_["plan"] is not None
    limit, threshold = round_["plan"]["max_norm"], rules["convergenceThreshold"]
    typical = median_high(round_["stated_norms"][update["member"]] for update in round_["accepted"])
    return change * typical < threshold * limit if typical > limit else change < threshold


def end_round(records: Records, head: Head, terms: Terms, round_: Round) -> None:
    rules, model = terms["rules"], round_["model"]
    if model is None:
        round_["outcome"] = "abandoned"
    else:
        round_["outcome"] = "converged" if _has_converged(round_, model["change"], rules) else "aggregated"
    seated = set(committee(round_))
    for member, standing in round_["standings"].items():
        standing["terms"] = standing["terms"] + 1 if member in seated else 0
    trust.count_spoilt_ballots(round_)
    trust.suspend_offenders(round_, rules)

    if round_["outcome"] == "converged" or round_["number"] >= rules["maxRounds"]:
        open_phase(records, head, round_, "finished", [])
    else:
        round_["due"] = []
        records.put(keys.round_(round_["number"]), round_)
        open_round(records, head, terms, round_, round_["number"] + 1)
