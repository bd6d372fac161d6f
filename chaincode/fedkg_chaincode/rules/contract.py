"""The contract's one entry point. The same calls in the same order give the same state on any ledger."""

import json
import re
from collections.abc import Callable
from typing import Any

from fedkg_chaincode.rules import acts, founding, keys, phases, queries
from fedkg_chaincode.rules.state import Call, Records, Refused, State, canonical

MAX_ARGUMENT_BYTES = 1 << 20

Handler = Callable[[Records, str, dict[str, Any]], object]

WRITES: dict[str, Handler] = {
    "approve": founding.approve,
    "adopt": founding.adopt,
    "update": acts.update,
    "commit": acts.commit,
    "reveal": acts.reveal,
    "aggregate": acts.aggregate,
    "expire": acts.expire,
    "rejoin": acts.rejoin,
    "close": phases.close,
}
QUERIES: dict[str, Handler] = {
    "head": queries.head,
    "view": queries.view,
    "round": queries.round_,
}


def invoke(state: State, call: Call) -> bytes:
    """Run one call and return its result as JSON, or raise `Refused` having written nothing."""
    records = Records(state.get)
    arguments = _parse(call.arguments)
    if call.operation in QUERIES:
        return canonical(QUERIES[call.operation](records, call.sender, arguments))
    if call.operation not in WRITES:
        raise Refused(f"there is no operation {call.operation[:40]!r}")
    if not re.fullmatch(r"[A-Za-z0-9-]{1,64}", call.request_id):
        raise Refused("a write needs a request id of 1 to 64 letters, digits and hyphens")
    receipt = keys.request(call.request_id, call.sender)
    if records.get(receipt) is None:
        WRITES[call.operation](records, call.sender, arguments)
        records.put(receipt, call.operation)
    for key, value in sorted(records.writes.items()):
        state.put(key, value)
    return canonical(None)


def _parse(encoded: bytes) -> dict[str, Any]:
    if len(encoded) > MAX_ARGUMENT_BYTES:
        raise Refused(f"the arguments are over the limit of {MAX_ARGUMENT_BYTES} bytes")
    try:
        arguments = json.loads(encoded, parse_float=_refuse_fraction, parse_constant=_refuse_fraction)
        if isinstance(arguments, dict) and canonical(arguments) == encoded:
            return arguments
    except (ValueError, RecursionError) as error:
        raise Refused("the arguments are not JSON") from error
    raise Refused("the arguments are not a JSON object in canonical form")


def _refuse_fraction(text: str) -> None:
    raise Refused(f"the ledger holds whole numbers only, not {text[:20]}")
