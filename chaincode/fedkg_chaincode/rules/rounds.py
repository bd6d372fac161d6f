"""Open a round, hold its election, and end it."""

from copy import deepcopy

from fedkg_chaincode.rules import keys, trust
from fedkg_chaincode.rules.election import elect
from fedkg_chaincode.rules.head import open_phase
from fedkg_chaincode.rules.records import ONE, Head, Round, Rules, Terms, committee, latest_model
from fedkg_chaincode.rules.state import Records
from fedkg_chaincode.rules.versions import VERSIONS


def open_round(records: Records, head: Head, terms: Terms, previous: Round | None, number: int) -> None:
    known = deepcopy(previous["standings"]) if previous else {}
    standings = {member: known.get(member) or trust.newcomer() for member in terms["members"]}
    version = VERSIONS[head["format"]]
    seed = version.seed(head, terms, previous, number)
    round_ = Round(
        number=number,
        age=_age(previous, terms),
        terms=head["terms"],
        seed=seed or head["terms"],
        priority=[],
        random=[],
        trainers=[],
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
    version.begin(round_, previous)
    head["round"], head["attempt"] = number, 1
    if seed:
        hold_election(records, head, terms, round_, previous["trainers"] if previous else [])
    else:
        # Every member commits to an empty ballot and reveals it, for the sake of its salt.
        open_phase(records, head, round_, "score", terms["members"])


def hold_election(
    records: Records, head: Head, terms: Terms, round_: Round, last_trainers: list[str]
) -> None:
    standings, counted_trust = round_["standings"], VERSIONS[head["format"]].COUNTED_TRUST
    roles = elect(
        standings, round_["number"], round_["seed"], set(last_trainers), terms["rules"], counted_trust
    )
    round_["priority"], round_["random"], round_["trainers"] = roles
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


def end_round(records: Records, head: Head, terms: Terms, round_: Round) -> None:
    rules, model, version = terms["rules"], round_["model"], VERSIONS[head["format"]]
    if model is None:
        round_["outcome"] = "abandoned"
    else:
        converged = version.has_converged(round_, model["change"], rules)
        round_["outcome"] = "converged" if converged else "aggregated"
    seated = set(committee(round_))
    for member, standing in round_["standings"].items():
        standing["terms"] = standing["terms"] + 1 if member in seated else 0
    trust.count_spoilt_ballots(round_)
    version.pardon(round_)
    trust.suspend_offenders(round_, rules)

    if round_["outcome"] == "converged" or round_["number"] >= rules["maxRounds"]:
        open_phase(records, head, round_, "finished", [])
    else:
        round_["due"] = []
        records.put(keys.round_(round_["number"]), round_)
        open_round(records, head, terms, round_, round_["number"] + 1)
