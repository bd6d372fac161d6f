"""Read where the federation stands, check who may act there, and open the next phase."""

from typing import Any

from fedkg_chaincode.rules import keys
from fedkg_chaincode.rules.records import RULES_VERSION, Head, Phase, Round, Terms
from fedkg_chaincode.rules.state import Records, Refused


def read_head(records: Records) -> Head:
    head: Head = records.get(keys.HEAD) or Head(
        format=RULES_VERSION,
        step=0,
        round=0,
        attempt=0,
        phase="founding",
        terms="",
        opened_by="",
        opened_at=0,
    )
    if head["format"] > RULES_VERSION:
        raise Refused(
            f"the ledger is in format {head['format']}, and this contract reads {RULES_VERSION}; upgrade it"
        )
    return head


def read_approved(records: Records, member: str) -> Terms | None:
    """The terms that `member` last approved."""
    digest = records.get(keys.approval(member))
    approved: Terms | None = digest and (
        records.get(keys.terms(digest)) or records.get(keys.proposal(member))
    )
    return approved


def require_member(records: Records, sender: str) -> int:
    """The last step at which `sender` was due."""
    last_due: int | None = records.get(keys.duty(sender))
    if last_due is None:
        raise Refused(f"{sender} is not a member of this federation")
    return last_due


def require_step(head: Head, step: int, *phases: Phase) -> None:
    if head["phase"] not in phases:
        raise Refused(f"wrong phase: the federation is in {head['phase']}, not {' or '.join(phases)}")
    if step != head["step"]:
        raise Refused(
            f"wrong phase: this call is for step {step}, and the federation is at step {head['step']}"
        )


def read_acts(records: Records, step: int, members: list[str]) -> dict[str, Any]:
    acts = {member: records.get(keys.act(step, member)) for member in members}
    return {member: act for member, act in acts.items() if act is not None}


def read_expiries(records: Records, step: int, members: list[str]) -> list[str]:
    return [member for member in members if records.get(keys.expiry(step, member))]


def has_returned(records: Records, round_: Round, member: str) -> bool:
    away_since = round_["standings"][member]["away_since"]
    return away_since > 0 and (records.get(keys.comeback(member)) or 0) > away_since


def open_phase(records: Records, head: Head, round_: Round, phase: Phase, due: list[str]) -> None:
    head["step"] += 1
    head["phase"] = phase
    round_["due"] = sorted(due)
    for member in due:
        records.put(keys.duty(member), head["step"])
    records.put(keys.round_(round_["number"]), round_)
    records.put(keys.HEAD, head)
