"""Agree on terms: all founders at first, then a majority of members and every newcomer."""

from collections.abc import Mapping
from typing import Any

from fedkg_chaincode.rules import keys, shapes
from fedkg_chaincode.rules.head import open_phase, read_approved, read_head
from fedkg_chaincode.rules.records import Head, Round, Terms, majority
from fedkg_chaincode.rules.rounds import open_round
from fedkg_chaincode.rules.state import Records, Refused, digest
from fedkg_chaincode.rules.versions import VERSIONS

FIXED_FIELDS = ("relations", "model", "seed")


def approve(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    shapes.record(terms=shapes.TERMS)(arguments, "the arguments")
    terms = arguments["terms"]
    shapes.VERSION(terms["rules"].get("version"), "the arguments.terms.rules.version")
    version = VERSIONS[terms["rules"]["version"]]
    version.RULES(terms["rules"], "the arguments.terms.rules")
    if terms["members"] != sorted(set(terms["members"])):
        raise Refused("the members must be sorted and distinct")
    if sender not in terms["members"] and records.get(keys.duty(sender)) is None:
        raise Refused(f"{sender} is not a member of this federation, nor listed in these terms")
    if in_force := records.get(keys.terms(read_head(records)["terms"])):
        _require_successor(terms, in_force)
    version.keep_proposal(records, sender, terms)
    records.put(keys.approval(sender), digest(terms))


def adopt(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    """Put approved terms in force, and hold an election under them."""
    shapes.record(terms=shapes.SHA256, now=shapes.TIME)(arguments, "the arguments")
    head = read_head(records)
    stored: Terms | None = records.get(keys.terms(arguments["terms"]))
    proposed = stored or read_approved(records, sender)
    if proposed is None or digest(proposed) != arguments["terms"] or arguments["terms"] == head["terms"]:
        raise Refused(f"these terms are in force already, or {sender} has not approved them")
    if not is_between_rounds(head):
        raise Refused(f"wrong phase: terms change between rounds, and the federation is in {head['phase']}")
    in_force: Terms | None = records.get(keys.terms(head["terms"]))
    members = in_force["members"] if in_force else []
    concerned = sorted({*members, *proposed["members"]})
    if sender not in concerned:
        raise Refused(f"{sender} is not a member of this federation")
    approvals = {member: records.get(keys.approval(member)) for member in concerned}
    if awaited := awaited_approvals(members, proposed, approvals):
        raise Refused(f"these terms still need approval from {', '.join(awaited)}")
    if in_force:
        _require_successor(proposed, in_force)

    if not stored:
        records.put(keys.terms(arguments["terms"]), proposed)
    head["format"] = proposed["rules"]["version"]
    for member in concerned:
        records.put(keys.duty(member), 0 if member in proposed["members"] else None)
    head.update({"terms": arguments["terms"], "opened_by": sender, "opened_at": arguments["now"]})
    previous: Round | None = records.get(keys.round_(head["round"]))
    if previous is None or previous["outcome"] == "open":
        open_round(records, head, proposed, previous, max(head["round"], 1))
    elif head["round"] < proposed["rules"]["maxRounds"]:
        open_round(records, head, proposed, previous, head["round"] + 1)
    else:
        open_phase(records, head, previous, "finished", [])


def _require_successor(terms: Mapping[str, Any], in_force: Mapping[str, Any]) -> None:
    for field in FIXED_FIELDS:
        if terms[field] != in_force[field]:
            raise Refused(
                f"{field} cannot change once a federation is founded, because its weights depend on it"
            )
    if terms["rules"]["version"] < in_force["rules"]["version"]:
        raise Refused(f"rules.version cannot go back from {in_force['rules']['version']}")


def is_between_rounds(head: Head) -> bool:
    return head["phase"] in ("founding", "finished") or (head["phase"], head["attempt"]) == ("train", 1)


def awaited_approvals(members: list[str], proposed: Terms, approvals: Mapping[str, str]) -> list[str]:
    """Who could still bring `proposed` into force. Nobody, once it has the approvals that it needs."""
    wanted = digest(proposed)
    current = set(members)
    awaited = [name for name in proposed["members"] if name not in current and approvals.get(name) != wanted]
    against = [name for name in members if approvals.get(name) != wanted]
    if members and len(members) - len(against) < majority(members):
        awaited += against
    return sorted(awaited)
