"""Where the federation stands, in words: who is awaited, until when, and whose terms differ."""

from dataclasses import dataclass
from datetime import UTC, datetime

from fedkg.manifest.terms import differences
from fedkg_chaincode.rules.founding import awaited_approvals
from fedkg_chaincode.rules.records import OPEN_PHASES, Phase, Round, Rules, View, majority

NAMES_SHOWN = 8
_DUTIES: dict[Phase, str] = {
    "train": "train",
    "score": "score",
    "reveal": "reveal scores",
    "aggregate": "aggregate",
    "recount": "aggregate again",
}


@dataclass(frozen=True)
class Status:
    round: int
    attempt: int
    phase: Phase
    awaited: list[str]
    """Members who are due and have not acted. Before the founding, those who have not approved our terms."""
    deadline: datetime | None
    """By the clock of whoever opened the phase. Each member times the phase on its own clock."""
    approvals_awaited: list[str]
    """Who could bring our terms into force, if they are not."""
    differences: dict[str, list[str]]
    """For each member that approves other terms than ours, the fields that differ."""
    summary: str


def phase_seconds(phase: Phase, rules: Rules) -> int:
    return rules["revealSeconds"] if phase == "reveal" else rules["workSeconds"]


def describe(view: View, member: str | None) -> Status:
    """The federation as `member` sees it, or an onlooker."""
    head, terms, round_ = view["head"], view["terms"], view["round"]
    known = view["proposals"] | ({head["terms"]: terms} if terms else {})
    approved = {name: known[digest] for name, digest in view["approvals"].items()}
    ours = approved.get(member) if member else None
    differing = {
        name: differences(ours, theirs) for name, theirs in approved.items() if ours and theirs != ours
    }
    unapproved = []
    if ours and ours != terms:
        unapproved = awaited_approvals(terms["members"] if terms else [], ours, view["approvals"])
    awaited = [name for name in round_["due"] if name not in view["acted"]] if round_ else unapproved
    deadline = None
    if terms and head["phase"] in OPEN_PHASES:
        deadline = datetime.fromtimestamp(
            head["opened_at"] + phase_seconds(head["phase"], terms["rules"]), UTC
        )

    sentences = [_progress(view, member, awaited, deadline)]
    if unapproved:
        sentences.append(f"Our terms await approval from {_names(unapproved)}.")
    if disputed := [name for name in unapproved if name in differing]:
        sentences.append(f"Those of {disputed[0]} differ in {_names(differing[disputed[0]], '; ')}.")
    return Status(
        head["round"],
        head["attempt"],
        head["phase"],
        awaited,
        deadline,
        unapproved,
        differing,
        " ".join(sentences),
    )


def describe_outcome(round_: Round) -> str:
    if round_["outcome"] != "abandoned":
        return round_["outcome"]
    return "abandoned: " + (
        "no majority agreed on the average" if round_["plan"] else "too few updates passed"
    )


def _progress(view: View, member: str | None, awaited: list[str], deadline: datetime | None) -> str:
    head, terms, round_ = view["head"], view["terms"], view["round"]
    if terms is None or round_ is None:
        return "The federation is not founded yet."
    if member and member not in terms["members"]:
        return f"{member} is not a member under the terms in force."
    if deadline is None:
        ending = "Converged in" if round_["outcome"] == "converged" else "Stopped at the round limit, after"
        return f"{ending} round {head['round']}."
    where = f"Round {head['round']}" + (f", attempt {head['attempt']}" if head["attempt"] > 1 else "")
    lacking = majority(terms["members"]) - len(view["expired"])
    if not awaited or lacking <= 0:
        return f"{where}: closing the {head['phase']} phase."
    duty = _DUTIES[head["phase"]] if round_["trainers"] else "help draw the first committee"
    waiting = f"{where}: waiting for {_names(awaited)} to {duty}"
    if not view["expired"]:
        return f"{waiting}, until {deadline:%Y-%m-%d %H:%M:%S} UTC."
    silent = [name for name in terms["members"] if name not in view["expired"]]
    return f"{waiting}. The deadline has passed, and a quorum needs {lacking} more of {_names(silent)}."


def _names(names: list[str], separator: str = ", ") -> str:
    more = len(names) - NAMES_SHOWN
    return separator.join(names[:NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
