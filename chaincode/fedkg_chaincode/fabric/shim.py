"""The chaincode's side of its conversation with a Fabric peer.

The peer dials in and keeps one stream open. All of its transactions share that stream, each told apart
by its id. Every transaction runs in a thread of its own, and one thread alone writes to the stream.
"""

import logging
import queue
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import grpc
from fabric_protos.common.common_pb2 import Header, SignatureHeader
from fabric_protos.msp.identities_pb2 import SerializedIdentity
from fabric_protos.peer.chaincode_event_pb2 import ChaincodeEvent
from fabric_protos.peer.chaincode_pb2 import ChaincodeAdditionalParams, ChaincodeID, ChaincodeInput
from fabric_protos.peer.chaincode_shim_pb2 import (
    ChaincodeMessage,
    GetState,
    GetStateMultiple,
    GetStateMultipleResult,
    PutState,
    WriteBatchState,
    WriteRecord,
)
from fabric_protos.peer.proposal_pb2 import Proposal
from fabric_protos.peer.proposal_response_pb2 import Response

from fedkg_chaincode.fabric.wire import FAILED, OK, REFUSED
from fedkg_chaincode.rules.state import Refused

REPLY_SECONDS = 30

logger = logging.getLogger(__name__)


class PeerError(Exception):
    """The peer refused an operation on the state, or did not answer."""


class Transaction:
    """One proposal, and the state as the peer simulates it.

    Peers from Fabric 3.1 on say in `limits` how many keys they take in one message. Older ones take one.
    """

    def __init__(
        self,
        request: ChaincodeMessage,
        limits: ChaincodeAdditionalParams,
        send: Callable[[ChaincodeMessage], None],
    ) -> None:
        self._request = request
        self._limits = limits
        self._send = send
        self.replies: queue.SimpleQueue[ChaincodeMessage] = queue.SimpleQueue()
        self.event: ChaincodeEvent | None = None

    @property
    def arguments(self) -> list[bytes]:
        return list(ChaincodeInput.FromString(self._request.payload).args)

    @property
    def sender(self) -> str:
        """The MSP id behind the proposal's signature, which the peer has verified."""
        header = Header.FromString(Proposal.FromString(self._request.proposal.proposal_bytes).header)
        creator = SignatureHeader.FromString(header.signature_header).creator
        return str(SerializedIdentity.FromString(creator).mspid)

    def get(self, key: str) -> bytes | None:
        return self._ask(ChaincodeMessage.GET_STATE, GetState(key=key)) or None

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        if not self._limits.use_get_multiple_keys:
            return [self.get(key) for key in keys]
        replies = [
            self._ask(ChaincodeMessage.GET_STATE_MULTIPLE, GetStateMultiple(keys=batch))
            for batch in _batches(keys, self._limits.max_size_get_multiple_keys)
        ]
        return [
            value or None for reply in replies for value in GetStateMultipleResult.FromString(reply).values
        ]

    def put_many(self, writes: Mapping[str, bytes]) -> None:
        if not self._limits.use_write_batch:
            for key, value in writes.items():
                self._ask(ChaincodeMessage.PUT_STATE, PutState(key=key, value=value))
            return
        records = [
            WriteRecord(key=key, value=value, type=WriteRecord.PUT_STATE) for key, value in writes.items()
        ]
        for batch in _batches(records, self._limits.max_size_write_batch):
            self._ask(ChaincodeMessage.WRITE_BATCH_STATE, WriteBatchState(rec=batch))

    def set_event(self, name: str) -> None:
        self.event = ChaincodeEvent(event_name=name)

    def tell(self, kind: int, content: Any, event: ChaincodeEvent | None = None) -> None:
        self._send(
            ChaincodeMessage(
                type=kind,
                payload=content.SerializeToString(),
                txid=self._request.txid,
                channel_id=self._request.channel_id,
                chaincode_event=event,
            )
        )

    def _ask(self, kind: int, question: Any) -> bytes:
        self.tell(kind, question)
        try:
            reply = self.replies.get(timeout=REPLY_SECONDS)
        except queue.Empty:
            raise PeerError(f"no answer in {REPLY_SECONDS} s") from None
        if reply.type != ChaincodeMessage.RESPONSE:
            raise PeerError(reply.payload.decode(errors="replace"))
        return bytes(reply.payload)


def _batches(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


Handler = Callable[[Transaction], bytes]


def converse(
    package_id: str, handler: Handler, incoming: Iterator[ChaincodeMessage]
) -> Iterator[ChaincodeMessage]:
    """Everything to say to one peer, until it hangs up."""
    conversation = _Conversation(handler)
    threading.Thread(target=conversation.listen, args=(incoming,), daemon=True).start()
    name = ChaincodeID(name=package_id).SerializeToString()
    yield ChaincodeMessage(type=ChaincodeMessage.REGISTER, payload=name)
    yield from iter(conversation.outgoing.get, None)


class _Conversation:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._limits = ChaincodeAdditionalParams()
        self._running: dict[tuple[str, str], Transaction] = {}
        self.outgoing: queue.SimpleQueue[ChaincodeMessage | None] = queue.SimpleQueue()

    def listen(self, incoming: Iterator[ChaincodeMessage]) -> None:
        # A peer that went away dials again when it next needs the chaincode.
        with suppress(grpc.RpcError):
            for message in incoming:
                self._receive(message)
        self.outgoing.put(None)

    def _receive(self, message: ChaincodeMessage) -> None:
        key = (message.channel_id, message.txid)
        match message.type:
            case ChaincodeMessage.READY:
                self._limits = ChaincodeAdditionalParams.FromString(message.payload)
            case ChaincodeMessage.TRANSACTION | ChaincodeMessage.INIT:
                transaction = self._running[key] = Transaction(message, self._limits, self.outgoing.put)
                threading.Thread(target=self._run, args=(key, transaction), daemon=True).start()
            case ChaincodeMessage.RESPONSE | ChaincodeMessage.ERROR if waiting := self._running.get(key):
                waiting.replies.put(message)
            case ChaincodeMessage.KEEPALIVE:
                self.outgoing.put(message)

    def _run(self, key: tuple[str, str], transaction: Transaction) -> None:
        try:
            response = Response(status=OK, payload=self._handler(transaction))
        except Refused as refusal:
            logger.info("refused a call of %s: %r", transaction.sender, str(refusal))
            response = Response(status=REFUSED, message=str(refusal))
        except Exception as error:
            logger.exception("transaction %s failed", key[1])
            response = Response(status=FAILED, message=repr(error))
        self._running.pop(key, None)
        transaction.tell(ChaincodeMessage.COMPLETED, response, transaction.event)
