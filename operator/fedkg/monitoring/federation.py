"""The ledger's state as metrics. Pure. `subject` is the member that a series is about."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TypeVar, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from fedkg.member.status import phase_seconds
from fedkg.monitoring.history import Totals
from fedkg_chaincode.rules.records import ONE, OPEN_PHASES, Fault, Phase, Round, Terms, View, majority

Key = TypeVar("Key", bound=Sequence[str])

OUTCOMES = ("aggregated", "abandoned", "converged")
VERDICTS = ("passed", "harmful", "unjudged", *get_args(Fault))
INCIDENTS = (
    *("missed-deadline", "withheld-reveal", "reveal-mismatch", "invalid-ballot"),
    *("sweeping-ballot", "far-from-medians", "false-aggregate", "suspended", "trust-reset"),
)


def federation_metrics(view: View, totals: Totals, phase_started: float) -> Iterator[Metric]:
    head, terms, round_ = view["head"], view["terms"], view["round"]
    yield _gauge("round", "The latest round. 0 before the founding.", head["round"])
    phases = {(phase,): phase == head["phase"] for phase in get_args(Phase)}
    yield _gauges("phase", "1 for the phase that the federation is in.", ["phase"], phases)
    if terms and round_:
        yield from _waiting(view, terms, round_, phase_started)
        yield from _progress(terms, totals)
        yield from _committee(round_, totals)
        yield from _conduct(round_, totals)


def _waiting(view: View, terms: Terms, round_: Round, started: float) -> Iterator[Metric]:
    phase, awaited = view["head"]["phase"], set(round_["due"]) - set(view["acted"])
    yield _gauge("attempt", "The attempt within the round.", view["head"]["attempt"])
    if phase in OPEN_PHASES:
        deadline = started + phase_seconds(phase, terms["rules"])
        yield _gauge("phase_deadline_timestamp_seconds", "When the open phase is due to close.", deadline)
    awaiting = {(member,): member in awaited for member in terms["members"]}
    yield _gauges("awaited", "1 for a member who has yet to act in this phase.", ["subject"], awaiting)
    yield _gauge("quorum", "Members needed to close a phase without the absent.", majority(terms["members"]))
    yield _gauge(
        "deadline_statements", "Members who state that the deadline has passed.", len(view["expired"])
    )


def _progress(terms: Terms, totals: Totals) -> Iterator[Metric]:
    threshold = terms["rules"]["convergenceThreshold"] / ONE
    yield _gauge("round_limit", "The round after which the federation stops.", terms["rules"]["maxRounds"])
    yield _gauge("convergence_threshold_ratio", "The weight change below which it has converged.", threshold)
    models = zip(("latest", "previous"), totals.changes, strict=False)
    changes = {(model,): change / ONE for model, change in models}
    yield _gauges("weight_change_ratio", "How far a model moved, relative to its norm.", ["model"], changes)
    outcomes = {(outcome,): totals.outcomes[outcome] for outcome in OUTCOMES}
    yield _counters("rounds_total", "Rounds that have ended.", ["outcome"], outcomes)
    yield _gauge("consecutive_abandoned_rounds", "Latest rounds without a model.", totals.abandoned_in_a_row)
    failed = {(): totals.failed_aggregations}
    yield _counters("failed_aggregations_total", "Rounds in which too few aggregates agreed.", [], failed)


def _committee(round_: Round, totals: Totals) -> Iterator[Metric]:
    yield _gauge("priority_weight_ratio", "ws, the weight of the priority median.", round_["ws"] / ONE)
    yield _gauge("score_bias", "bs, which is added to every score.", round_["bs"] / ONE)
    roles: dict[tuple[str, str], bool] = {}
    for member, standing in round_["standings"].items():
        roles |= {
            (member, "trainer"): member in round_["trainers"],
            (member, "priority-seat"): member in round_["priority"],
            (member, "random-seat"): member in round_["random"],
            (member, "away"): standing["away_since"] > 0,
            (member, "suspended"): standing["suspended_through"] >= round_["number"],
        }
    yield _gauges("role", "1 for each part that a member has in the round.", ["subject", "role"], roles)
    given = {
        key: score / ONE
        for key, score in totals.scores.items()
        if score is not None and key[0] in round_["standings"]
    }
    yield _gauges("update_score", "Scores of a member's latest scored update.", ["subject", "kind"], given)


def _conduct(round_: Round, totals: Totals) -> Iterator[Metric]:
    members, by_reason = round_["standings"], ["subject", "reason"]
    trust = {(member,): standing["trust"] / ONE for member, standing in members.items()}
    yield _gauges("trust_ratio", "A member's trust, from 0 to 1.", ["subject"], trust)
    rejected = {(member,): totals.rejected_in_a_row[member] for member in members}
    yield _gauges("consecutive_rejections", "Updates rejected since one passed.", ["subject"], rejected)
    verdicts = {key: totals.verdicts[key] for key in product(members, VERDICTS)}
    yield _counters("verdicts_total", "Verdicts on a member's updates.", by_reason, verdicts)
    incidents = {key: totals.incidents[key] for key in product(members, INCIDENTS)}
    yield _counters("incidents_total", "Breaches of the rules by a member.", by_reason, incidents)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"fedkg_{name}", meaning, value)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    labels: list[str],
    values: Mapping[Key, float],
) -> Metric:
    family = kind(f"fedkg_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family


_gauges, _counters = partial(_family, GaugeMetricFamily), partial(_family, CounterMetricFamily)
