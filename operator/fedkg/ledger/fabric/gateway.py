"""The calls of one peer's Gateway and Deliver services, signed as one identity."""

import hashlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from fabric_protos.common.common_pb2 import (
    DELIVER_SEEK_INFO,
    ENDORSER_TRANSACTION,
    SUCCESS,
    Block,
    ChannelHeader,
    Envelope,
    Header,
    Payload,
    SignatureHeader,
    Status,
)
from fabric_protos.common.ledger_pb2 import BlockchainInfo
from fabric_protos.gateway import gateway_pb2
from fabric_protos.gateway.gateway_pb2_grpc import GatewayStub
from fabric_protos.orderer.ab_pb2 import SeekInfo
from fabric_protos.orderer.ab_pb2_grpc import AtomicBroadcastStub
from fabric_protos.peer import chaincode_pb2, proposal_pb2
from fabric_protos.peer.events_pb2_grpc import DeliverStub
from fabric_protos.peer.transaction_pb2 import TxValidationCode
from google.protobuf.any_pb2 import Any as AnyMessage
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from fedkg.ledger.fabric.identity import Identity
from fedkg.ledger.fabric.profile import Endpoint
from fedkg.ledger.interface import CallRefused, CredentialRefused, LedgerError, LedgerUnreachable
from fedkg_chaincode.fabric.wire import REFUSED

CALL_SECONDS = 15
BLOCKS_SECONDS = 120
CHANNEL_OPTIONS = {
    "grpc.max_receive_message_length": 100 << 20,  # The peer's own limit.
    "grpc.keepalive_time_ms": 90_000,  # Peers hang up on a client that pings more than once a minute.
    "grpc.initial_reconnect_backoff_ms": 200,
    "grpc.max_reconnect_backoff_ms": 2000,
}


@dataclass(frozen=True, order=True)
class Checkpoint:
    """A committed transaction."""

    block: int
    transaction_id: str


class Gateway:
    def __init__(self, endpoint: Endpoint, identity: Identity, channel: str) -> None:
        self.address = endpoint.address
        self._identity = identity
        self._channel = channel
        self._client_certificate = endpoint.client_certificate
        credentials = grpc.ssl_channel_credentials(
            endpoint.authority, endpoint.client_key, endpoint.client_certificate
        )
        options: list[tuple[str, object]] = list(CHANNEL_OPTIONS.items())
        if endpoint.certified_name:
            options.append(("grpc.ssl_target_name_override", endpoint.certified_name))
        if endpoint.address.startswith(("127.", "localhost:")):
            options.append(("grpc.enable_http_proxy", 0))  # A proxy would dial its own loopback.
        self._connection = grpc.secure_channel(endpoint.address, credentials, options)
        self._service = GatewayStub(self._connection)

    def evaluate(self, chaincode: str, arguments: Sequence[bytes], organisation: str = "") -> bytes:
        # Left to itself, the gateway asks whichever organisation claims the most blocks.
        request = gateway_pb2.EvaluateRequest(
            **self._propose(chaincode, arguments),
            target_organizations=[organisation or self._identity.msp_id],
        )
        with self._translating_errors():
            return bytes(self._service.Evaluate(request, timeout=CALL_SECONDS).result.payload)

    def height(self, organisation: str = "") -> int:
        """How many blocks the channel has. This peer can also ask that of another organisation."""
        reply = self.evaluate("qscc", [b"GetChainInfo", self._channel.encode()], organisation)
        return int(BlockchainInfo.FromString(reply).height)

    def blocks(self, numbers: range) -> list[Block]:
        seek = SeekInfo(
            start={"specified": {"number": numbers[0]}}, stop={"specified": {"number": numbers[-1]}}
        )
        return self._deliver(DeliverStub(self._connection), seek, BLOCKS_SECONDS)

    def orderer_height(self) -> int:
        """For an endpoint that is an orderer. One with no leader answers SERVICE_UNAVAILABLE."""
        seek = SeekInfo(start={"newest": {}}, stop={"newest": {}})
        (block,) = self._deliver(AtomicBroadcastStub(self._connection), seek, CALL_SECONDS)
        return int(block.header.number) + 1

    def endorse(self, chaincode: str, arguments: Sequence[bytes]) -> gateway_pb2.SubmitRequest:
        request = gateway_pb2.EndorseRequest(**self._propose(chaincode, arguments))
        with self._translating_errors():
            envelope = self._service.Endorse(request, timeout=CALL_SECONDS).prepared_transaction
        envelope.signature = self._identity.sign(envelope.payload)
        return gateway_pb2.SubmitRequest(
            transaction_id=request.transaction_id, channel_id=self._channel, prepared_transaction=envelope
        )

    def submit(self, endorsed: gateway_pb2.SubmitRequest) -> None:
        """Hand a transaction to the orderers. It may still be lost, or found invalid."""
        with self._translating_errors():
            self._service.Submit(endorsed, timeout=CALL_SECONDS)

    def commit_status(self, transaction_id: str, seconds: float) -> tuple[str, Checkpoint]:
        """Wait until this peer has the transaction in a block. Returns its validation code, such as VALID."""
        request = gateway_pb2.CommitStatusRequest(
            transaction_id=transaction_id, channel_id=self._channel, identity=self._identity.creator
        )
        with self._translating_errors():
            status = self._service.CommitStatus(
                gateway_pb2.SignedCommitStatusRequest(**self._signed(request)), timeout=seconds
            )
        return TxValidationCode.Name(status.result), Checkpoint(status.block_number, transaction_id)

    def events(self, chaincode: str, first_block: int) -> "EventStream":
        request = gateway_pb2.ChaincodeEventsRequest(
            channel_id=self._channel,
            chaincode_id=chaincode,
            identity=self._identity.creator,
            start_position={"specified": {"number": first_block}},
        )
        signed = gateway_pb2.SignedChaincodeEventsRequest(**self._signed(request))
        return EventStream(self._service.ChaincodeEvents(signed))

    def close(self) -> None:
        self._connection.close()

    def _deliver(self, service: Any, seek: SeekInfo, seconds: float) -> list[Block]:
        header, _ = self._header(DELIVER_SEEK_INFO, tls_cert_hash=_fingerprint(self._client_certificate))
        payload = Payload(header=header, data=seek.SerializeToString()).SerializeToString()
        request = Envelope(payload=payload, signature=self._identity.sign(payload))
        with self._translating_errors():
            *replies, last = service.Deliver(iter([request]), timeout=seconds)
        if last.status != SUCCESS:
            raise LedgerUnreachable(
                f"{self.address}: asked for blocks, it answers {Status.Name(last.status)}"
            )
        return [reply.block for reply in replies]

    def _signed(self, request: Any) -> dict[str, bytes]:
        encoded = request.SerializeToString()
        return {"request": encoded, "signature": self._identity.sign(encoded)}

    def _header(self, kind: int, **fields: bytes) -> tuple[Header, str]:
        """A fresh header, and the transaction id in it."""
        signer = SignatureHeader(creator=self._identity.creator, nonce=os.urandom(24))
        transaction_id = hashlib.sha256(signer.nonce + signer.creator).hexdigest()
        heading = ChannelHeader(type=kind, channel_id=self._channel, tx_id=transaction_id, **fields)
        heading.timestamp.FromNanoseconds(time.time_ns())
        header = Header(
            channel_header=heading.SerializeToString(), signature_header=signer.SerializeToString()
        )
        return header, transaction_id

    def _propose(self, chaincode: str, arguments: Sequence[bytes]) -> dict[str, Any]:
        target = chaincode_pb2.ChaincodeID(name=chaincode)
        extension = proposal_pb2.ChaincodeHeaderExtension(chaincode_id=target).SerializeToString()
        header, transaction_id = self._header(ENDORSER_TRANSACTION, extension=extension)
        invocation = chaincode_pb2.ChaincodeInvocationSpec(
            chaincode_spec={"chaincode_id": target, "input": {"args": arguments}}
        )
        payload = proposal_pb2.ChaincodeProposalPayload(input=invocation.SerializeToString())
        proposal = proposal_pb2.Proposal(
            header=header.SerializeToString(), payload=payload.SerializeToString()
        )
        encoded = proposal.SerializeToString()
        return {
            "transaction_id": transaction_id,
            "channel_id": self._channel,
            "proposed_transaction": {"proposal_bytes": encoded, "signature": self._identity.sign(encoded)},
        }

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            raise _translate(error, self.address, self._identity.msp_id) from None


class EventStream:
    """The last event of each block that has any. Ends, with no error, when it breaks or is cancelled."""

    def __init__(self, call: Any) -> None:
        self._call = call

    def __iter__(self) -> Iterator[Checkpoint]:
        with suppress(grpc.RpcError):
            for block in self._call:
                yield Checkpoint(block.block_number, block.events[-1].tx_id)

    def cancel(self) -> None:
        self._call.cancel()


def _fingerprint(pem: bytes | None) -> bytes:
    return x509.load_pem_x509_certificate(pem).fingerprint(hashes.SHA256()) if pem else b""


def _translate(error: grpc.RpcError, address: str, msp_id: str) -> LedgerError:
    """Only the member's own organisation is believed when it refuses: others may be behind, or lying."""
    details = _details(error)
    own = [detail.message for detail in details if detail.msp_id == msp_id]
    for message in own:
        if refusal := re.match(rf"chaincode response {REFUSED}, (.*)", message, re.DOTALL):
            return CallRefused(refusal[1])
    report = "; ".join(
        [f"{address}: {error.details()}", *(f"{each.address}: {each.message}" for each in details)]
    )
    if error.code() == grpc.StatusCode.PERMISSION_DENIED or any(
        "access denied" in message for message in own
    ):
        return CredentialRefused(
            f"The channel does not accept this identity as {msp_id}. Check that the MSP folder is "
            f"{msp_id}'s own and that its certificate has not expired. {report}"
        )
    if any("incorrect timestamp" in message for message in own):
        return CredentialRefused(f"This machine's clock is too far from the peer's. Correct it. {report}")
    return LedgerUnreachable(report)


def _details(error: grpc.RpcError) -> list[gateway_pb2.ErrorDetail]:
    """What each node said: field 3 of a google.rpc.Status, for which Fabric's protos have no class."""
    status = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    return [
        gateway_pb2.ErrorDetail.FromString(AnyMessage.FromString(field.data).value)
        for field in UnknownFieldSet(Empty.FromString(status))
        if field.field_number == 3
    ]
