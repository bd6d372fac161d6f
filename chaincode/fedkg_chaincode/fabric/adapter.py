"""Run the contract inside a Fabric transaction. Exchanges with the peer are dear, so they are batched."""

from fedkg_chaincode.fabric.shim import Transaction
from fedkg_chaincode.fabric.wire import from_arguments
from fedkg_chaincode.rules.contract import QUERIES, invoke
from fedkg_chaincode.rules.state import Call, Draft


def run_contract(transaction: Transaction) -> bytes:
    call = from_arguments(transaction.sender, transaction.arguments)
    if call.operation in QUERIES:
        return _answer(transaction, call)
    draft = Draft(transaction.get)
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
            answer = invoke(Draft(get), query)
            if not unread:
                return answer
        except Exception:
            if not unread:
                raise
        known.update(zip(unread, transaction.get_many(unread), strict=True))
        unread.clear()
