"""The contract as a Fabric chaincode service: `python -m fedkg_chaincode`."""

from fedkg_chaincode.contract import invoke
from fedkg_chaincode.server import serve
from fedkg_chaincode.shim import Transaction
from fedkg_chaincode.wire import from_arguments


def run_contract(transaction: Transaction) -> bytes:
    call = from_arguments(transaction.sender, transaction.arguments)
    result = invoke(transaction, call)
    if transaction.has_written:
        transaction.set_event(call.operation)
    return result


if __name__ == "__main__":
    serve(run_contract)
