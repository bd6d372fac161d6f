"""The contract's queries, with the types of their answers."""

from typing import cast

from fedkg.ledger.interface import Ledger
from fedkg_chaincode.rules.records import Head, Round, View


def read_head(ledger: Ledger) -> Head:
    return cast(Head, ledger.query("head", {}))


def read_view(ledger: Ledger) -> View:
    return cast(View, ledger.query("view", {}))


def read_round(ledger: Ledger, number: int) -> Round:
    return cast(Round, ledger.query("round", {"number": number}))


def read_rounds(ledger: Ledger) -> list[Round]:
    return [read_round(ledger, number) for number in range(1, read_head(ledger)["round"] + 1)]
