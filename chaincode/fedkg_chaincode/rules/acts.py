"""What members do inside a phase. Each call writes one key of its sender's own, so none conflict."""

from typing import Any

from fedkg_chaincode.rules import keys, shapes
from fedkg_chaincode.rules.head import read_head, require_member, require_step
from fedkg_chaincode.rules.records import OPEN_PHASES, Address, Phase
from fedkg_chaincode.rules.state import Records, Refused
from fedkg_chaincode.rules.versions import VERSIONS, Version


def update(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    submission = _act(records, sender, arguments, _version(records).SUBMISSION, "a trainer", "train")
    _require_own_store(submission["address"], sender)


def commit(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    commitment = _act(records, sender, arguments, shapes.COMMITMENT, "on the committee", "score")
    _version(records).check_ballot_size(records, commitment)


def reveal(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    # A ballot that differs from its commitment is set aside at the close, so that it stays on record.
    version = _version(records)
    ballot = _act(records, sender, arguments, version.BALLOT, "a scorer with a commitment", "reveal")
    version.check_ballot_size(records, ballot)


def aggregate(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    result = _act(records, sender, arguments, shapes.AGGREGATE, "an aggregator", "aggregate", "recount")
    _require_own_store(result["address"], sender)


def expire(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    """State that the open phase's deadline has passed, on the sender's own clock."""
    require_member(records, sender)
    shapes.record(step=shapes.integer())(arguments, "the arguments")
    require_step(read_head(records), arguments["step"], *OPEN_PHASES)
    _put_once(records, keys.expiry(arguments["step"], sender), 1, sender)


def rejoin(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    """Ask to be counted on again after missing a deadline."""
    require_member(records, sender)
    shapes.record()(arguments, "the arguments")
    _version(records).check_rejoin(records, sender)
    records.put(keys.comeback(sender), read_head(records)["step"])


def _version(records: Records) -> Version:
    return VERSIONS[read_head(records)["format"]]


def _act(
    records: Records, sender: str, arguments: dict[str, Any], shape: shapes.Shape, role: str, *phases: Phase
) -> Any:
    last_due = require_member(records, sender)
    shapes.record(step=shapes.integer(), content=shape)(arguments, "the arguments")
    head = read_head(records)
    require_step(head, arguments["step"], *phases)
    if last_due != head["step"]:
        raise Refused(f"wrong role: {sender} is not {role} in this phase")
    _put_once(records, keys.act(head["step"], sender), arguments["content"], sender)
    return arguments["content"]


def _put_once(records: Records, key: str, record: object, sender: str) -> None:
    if records.get(key) is not None:
        raise Refused(f"second submission: {sender} has already made this call in this phase")
    records.put(key, record)


def _require_own_store(address: Address, sender: str) -> None:
    if address["store"] != sender:
        raise Refused(f"the address names the store {address['store']!r}, and {sender} may use only its own")
