"""A call as the arguments of a Fabric proposal: operation, JSON arguments and request id."""

from collections.abc import Sequence

from fedkg_chaincode.rules.state import Call

OK, REFUSED, FAILED = 200, 400, 500
"""The status of the chaincode's response."""


def to_arguments(call: Call) -> list[bytes]:
    return [call.operation.encode(), call.arguments, call.request_id.encode()]


def from_arguments(sender: str, arguments: Sequence[bytes]) -> Call:
    """Never fails: what is missing or garbled is left for the contract to refuse."""
    operation, encoded, request_id = [*arguments, b"", b"", b""][:3]
    return Call(sender, operation.decode(errors="replace"), encoded, request_id.decode(errors="replace"))
