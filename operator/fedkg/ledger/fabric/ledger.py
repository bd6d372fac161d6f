"""The contract's calls as Fabric transactions."""

import json
import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from fabric_protos.common.common_pb2 import Block

from fedkg.ledger.fabric.blocks import read_entries
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.fabric.identity import read_identity
from fedkg.ledger.fabric.peers import Peers
from fedkg.ledger.fabric.profile import read_endpoints
from fedkg.ledger.interface import Entry, LedgerUnreachable
from fedkg.manifest.endpoints import FabricLedgerSettings
from fedkg.retry import retry
from fedkg_chaincode.fabric.wire import to_arguments
from fedkg_chaincode.rules.state import Call, canonical

PATIENCE_SECONDS = 20
"""How long one write is tried. Long enough for the orderers to elect a new leader."""
COMMIT_SECONDS = 5
"""After this, a transaction is taken for lost, as happens when the Raft leader dies holding it."""
BLOCKS_AT_ONCE = 100
PAUSES_SECONDS = (0.01, 1.0)


class FabricLedger:
    def __init__(self, settings: FabricLedgerSettings, member: str) -> None:
        self.member = member
        self._chaincode = settings.chaincode
        identity = read_identity(settings.msp, member)
        endpoints = read_endpoints(settings.profile, member)
        self._peers = Peers(
            [Gateway(each, identity, settings.channel) for each in endpoints], self._chaincode
        )

    def submit(self, operation: str, arguments: Mapping[str, object], request_id: str | None = None) -> None:
        """Every try carries the same request id, so the contract applies at most one of them."""
        call = Call(self.member, operation, canonical(arguments), request_id or uuid.uuid4().hex)

        def commit() -> str:
            code = self._peers.call(partial(self._transact, call))
            if code == "MVCC_READ_CONFLICT":
                raise LedgerUnreachable(f"Other calls kept changing what the call to {operation} had read.")
            return code

        code = retry(
            commit,
            when=lambda error: isinstance(error, LedgerUnreachable),
            pauses=PAUSES_SECONDS,
            patience=PATIENCE_SECONDS,
        )
        if code != "VALID":
            raise LedgerUnreachable(f"Fabric found the call to {operation} invalid: {code}")

    def query(self, operation: str, arguments: Mapping[str, object]) -> Any:
        encoded = to_arguments(Call(self.member, operation, canonical(arguments)))
        return json.loads(self._peers.call(lambda gateway: gateway.evaluate(self._chaincode, encoded)))

    def wait(self, seconds: float) -> bool:
        return self._peers.wait(seconds)

    def history(self) -> Iterator[Entry]:
        return read_entries(self._blocks(), self._chaincode)

    def close(self) -> None:
        self._peers.close()

    def _blocks(self) -> Iterator[Block]:
        numbers = range(self._peers.call(Gateway.height))
        for first in numbers[::BLOCKS_AT_ONCE]:
            yield from self._peers.call(
                partial(Gateway.blocks, numbers=numbers[first : first + BLOCKS_AT_ONCE])
            )

    def _transact(self, call: Call, gateway: Gateway) -> str:
        endorsed = gateway.endorse(self._chaincode, to_arguments(call))
        gateway.submit(endorsed)
        code, checkpoint = gateway.commit_status(endorsed.transaction_id, COMMIT_SECONDS)
        if code == "VALID":
            self._peers.note(checkpoint)
        return code
