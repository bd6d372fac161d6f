"""Run the contract inside a Fabric transaction. Exchanges with the peer are dear, so they are batched."""

from collections.abc import Callable

from fedkg_chaincode.contract import QUERIES, invoke
from fedkg_chaincode.shim import Transaction
from fedkg_chaincode.state import Call
from fedkg_chaincode.wire import from_arguments


class _Draft:
    """A state whose writes are kept here."""

    def __init__(self, get: Callable[[str], bytes | None]) -> None:
        self._get = get
        self.writes: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._get(key)

    def put(self, key: str, value: bytes) -> None:
        self.writes[key] = value


def run_contract(transaction: Transaction) -> bytes:
    call = from_arguments(transaction.sender, transaction.arguments)
    if call.operation in QUERIES:
        return _answer(transaction, call)
    draft = _Draft(transaction.get)
    result = invoke(draft, call)
    if draft.writes:
        transaction.put_many(draft.writes)
        transaction.set_event(call.operation)
    return result


def _answer(transaction: Transaction, query: Call) -> bytes:
    """Run the query as if unread keys were empty, fetch all those at once, and repeat until none is unread.

    This may read keys that the query does not need, which in a write would cause conflicts.
    """
    known: dict[str, bytes | None] = {}
    unread: list[str] = []

    def get(key: str) -> bytes | None:
        if key not in known:
            unread.append(key)
        return known.get(key)

    while True:
        try:
            answer = invoke(_Draft(get), query)
            if not unread:
                return answer
        except Exception:
            if not unread:
                raise
        known.update(zip(unread, transaction.get_many(unread), strict=True))
        unread.clear()
