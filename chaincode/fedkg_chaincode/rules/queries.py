"""Calls that only read."""

from typing import Any

from fedkg_chaincode.rules import keys, shapes
from fedkg_chaincode.rules.head import has_returned, read_acts, read_approved, read_expiries, read_head
from fedkg_chaincode.rules.records import Head, Round, Terms, View
from fedkg_chaincode.rules.state import Records, Refused


def head(records: Records, sender: str, arguments: dict[str, Any]) -> Head:
    return read_head(records)


def round_(records: Records, sender: str, arguments: dict[str, Any]) -> Round:
    shapes.record(number=shapes.integer())(arguments, "the arguments")
    found: Round | None = records.get(keys.round_(arguments["number"]))
    if found is None:
        raise Refused(f"there is no round {arguments['number']}; the latest is {read_head(records)['round']}")
    return found


def view(records: Records, sender: str, arguments: dict[str, Any]) -> View:
    head = read_head(records)
    terms: Terms | None = records.get(keys.terms(head["terms"]))
    current: Round | None = records.get(keys.round_(head["round"]))
    members = terms["members"] if terms else []
    own = read_approved(records, sender)
    concerned = sorted({sender, *members, *(own["members"] if own else [])})
    approvals = {member: digest for member in concerned if (digest := records.get(keys.approval(member)))}
    proposers = {digest: member for member, digest in approvals.items() if digest != head["terms"]}
    return View(
        head=head,
        terms=terms,
        round=current,
        acted=list(read_acts(records, head["step"], current["due"] if current else [])),
        expired=read_expiries(records, head["step"], members),
        approvals=approvals,
        proposals={
            digest: proposed
            for digest, member in proposers.items()
            if (proposed := read_approved(records, member))
        },
        returned=[member for member in current["standings"] if has_returned(records, current, member)]
        if current
        else [],
        commitment=records.get(keys.act(head["step"] - 1, sender)) if head["phase"] == "reveal" else None,
    )
