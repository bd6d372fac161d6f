"""Put the ledger's state into the status of the two resources. Pure."""

from dataclasses import asdict

from fedkg.kube import plan
from fedkg.kube.jobs import JobState
from fedkg.kube.resources import (
    TIME_FORMAT,
    Assignment,
    Condition,
    FederationPhase,
    FederationStatus,
    Object,
    RoundPhase,
    RoundStatus,
    Status,
    Verdict,
)
from fedkg.kube.trouble import Trouble
from fedkg.member.decide import Identity, Task
from fedkg.member.status import describe
from fedkg_chaincode.rules.records import ONE, GlobalModel, Phase, Round, View, latest_model

_PHASES: dict[Phase, RoundPhase] = {
    "train": "Training",
    "score": "Scoring",
    "reveal": "Revealing",
    "aggregate": "Aggregating",
    "recount": "Aggregating",
}
_OUTCOMES: dict[str, RoundPhase] = {
    "aggregated": "Aggregated",
    "abandoned": "Abandoned",
    "converged": "Converged",
}
_ORDINARY_REASONS = ("AwaitingApproval", "InProgress", "Pending", "Suspended")


def federation_status(
    federation: Object, me: Identity, view: View, rounds: list[Object], task: Task | None, job: JobState
) -> FederationStatus:
    phase, message = _standing(federation["metadata"]["name"], me.name, view, rounds, job)
    model = latest_model(view["round"]) if view["round"] else None
    healthy = job.trouble or Trouble("NoFailure", "No Job is failing.")
    # The completion's pod may have been collected since.
    last = FederationStatus.model_validate(federation["status"]).results if job.completed else None
    return FederationStatus(
        phase=phase,
        message=message,
        round=view["head"]["round"] or None,
        members=view["terms"]["members"] if view["terms"] else [],
        weight_change=model["change"] / ONE if model else None,
        model=_address(model),
        task=Assignment(**asdict(task)) if task and not job.completed else None,
        results=job.results or last,
        conditions=[
            _condition("Reconciled", True, "Reconciled", "The operator has met no error of its own."),
            _condition("LedgerReady", True, "Connected", "The ledger answers."),
            _terms_condition(me, view),
            _condition("JobHealthy", not job.trouble, healthy.reason, healthy.message),
            _condition("Completed", job.completed, "Completed" if job.completed else "InProgress", message),
        ],
    )


def blocked_status(federation: Object, condition_type: str, trouble: Trouble) -> FederationStatus:
    """What was last known stays, and so does the task: a Job may well reach a ledger that we cannot."""
    last = FederationStatus.model_validate(federation["status"])
    failing = _condition(condition_type, False, trouble.reason, trouble.message)
    conditions = list(({each.type: each for each in last.conditions} | {condition_type: failing}).values())
    return last.model_copy(update={"phase": "Blocked", "message": trouble.message, "conditions": conditions})


def round_status(
    resource: Object, record: Round | None, member: str, view: View, trouble: Trouble | None
) -> RoundStatus:
    """`record` is the ledger's record of the round, once the round has opened."""
    number = resource["spec"]["round"]
    ledger = describe(view, member)
    is_open = record is not None and record["outcome"] == "open"
    phase: RoundPhase
    if record and not is_open:
        phase = _OUTCOMES[record["outcome"]]
        accepted = f"{len(record['accepted'])} of {len(record['trainers'])} updates were accepted."
        reason, message = str(phase), f"{phase}. {accepted}"
    elif plan.open_number(view) is None:
        reason = phase = "Cancelled"
        message = f"The federation finished before round {number}. {ledger.summary}"
    elif resource["spec"]["suspend"]:
        reason = phase = "Suspended"
        message = "Suspended: this member takes no part. The others go on without it after the deadline."
    elif is_open:
        phase, reason = _PHASES[ledger.phase], "InProgress"
        message = trouble.message if trouble else ledger.summary
    else:
        reason = phase = "Pending"
        message = f"Round {number} has not opened. {ledger.summary}"
    model = record["model"] if record else None
    return RoundStatus(
        phase=phase,
        message=message,
        role=_role(record, member) if record else None,
        awaiting=ledger.awaited if is_open else [],
        deadline=ledger.deadline.strftime(TIME_FORMAT) if is_open and ledger.deadline else None,
        verdicts=[
            Verdict(
                member=each["member"],
                attempt=each["attempt"],
                accepted=each["accepted"],
                reason=each["reason"],
            )
            for each in (record["verdicts"] if record else [])
        ],
        weight_change=model["change"] / ONE if model else None,
        model=_address(model),
        conditions=[_condition("Finished", phase in (*plan.ENDED_PHASES, "Cancelled"), reason, message)],
    )


def stamped(status: Status, resource: Object, now: str) -> tuple[Object, list[Condition]]:
    """The status to store, and the conditions that are news."""
    generation = resource["metadata"]["generation"]
    before = {each["type"]: each for each in resource["status"].get("conditions", [])}
    conditions, news = [], []
    for condition in status.conditions:
        old = before.get(condition.type, {})
        since = old["lastTransitionTime"] if old.get("status") == condition.status else now
        conditions.append(
            condition.model_copy(update={"observed_generation": generation, "last_transition_time": since})
        )
        if old.get("reason") != condition.reason:
            news.append(condition)
    status = status.model_copy(update={"observed_generation": generation, "conditions": conditions})
    return status.model_dump(by_alias=True, exclude_defaults=True), news


def is_warning(condition: Condition) -> bool:
    return condition.status == "False" and condition.reason not in _ORDINARY_REASONS


def _standing(
    name: str, member: str, view: View, rounds: list[Object], job: JobState
) -> tuple[FederationPhase, str]:
    summary, number = describe(view, member).summary, plan.open_number(view)
    if job.trouble:
        return "Blocked", job.trouble.message
    if view["terms"] is None or member not in view["terms"]["members"]:
        return "Founding", summary
    if job.completed:
        return "Completed", f"{summary} The results are ready in deploy/{name}-results."
    if number is None:
        return "Completing", f"{summary} Completing this member's graph."
    if plan.open_round(view, rounds) is None:
        return "Idle", f"Round {number} is open. Apply the FederationRound {name}-{number} to take part."
    return ("Running" if plan.takes_part(view, rounds) else "Suspended"), summary


def _terms_condition(me: Identity, view: View) -> Condition:
    if view["terms"] == me.terms:
        return _condition("TermsAgreed", True, "InForce", "These terms are in force.")
    ledger = describe(view, me.name)
    return _condition(
        "TermsAgreed", False, "TermsDiffer" if ledger.differences else "AwaitingApproval", ledger.summary
    )


def _role(record: Round, member: str) -> str:
    parts = {
        "Trainer": record["trainers"],
        "PrioritySeat": record["priority"],
        "RandomSeat": record["random"],
    }
    return ",".join(role for role, members in parts.items() if member in members) or "None"


def _address(model: GlobalModel | None) -> str | None:
    return "{store}/{key}".format_map(model["addresses"][0]) if model else None


def _condition(type_: str, holds: bool, reason: str, message: str) -> Condition:
    return Condition(type=type_, status="True" if holds else "False", reason=reason, message=message)
