"""Read the contract's transactions out of a channel's blocks."""

import hashlib
from collections.abc import Iterable, Iterator

from fabric_protos.common import common_pb2
from fabric_protos.ledger.rwset.kvrwset.kv_rwset_pb2 import KVRWSet
from fabric_protos.ledger.rwset.rwset_pb2 import TxReadWriteSet
from fabric_protos.msp.identities_pb2 import SerializedIdentity
from fabric_protos.peer import proposal_pb2, transaction_pb2
from fabric_protos.peer.chaincode_pb2 import ChaincodeInvocationSpec
from fabric_protos.peer.proposal_response_pb2 import ProposalResponsePayload

from fedkg.ledger.interface import Entry, LedgerDamaged
from fedkg_chaincode.fabric.wire import from_arguments


def read_entries(blocks: Iterable[common_pb2.Block], chaincode: str) -> Iterator[Entry]:
    """Every valid transaction that wrote to the chaincode's state. Checks the chain of hashes on the way."""
    previous = b""
    for block in blocks:
        header, envelopes = block.header, block.data.data
        if (
            header.previous_hash != previous
            or header.data_hash != hashlib.sha256(b"".join(envelopes)).digest()
        ):
            raise LedgerDamaged(f"block {header.number}, or the one before it, was changed on this peer")
        previous = _hash(header)
        codes = block.metadata.metadata[common_pb2.TRANSACTIONS_FILTER]
        for envelope, code in zip(envelopes, codes, strict=True):
            if code == transaction_pb2.VALID and (entry := _read_entry(envelope, chaincode)):
                yield entry


def _read_entry(envelope: bytes, chaincode: str) -> Entry | None:
    payload = common_pb2.Payload.FromString(common_pb2.Envelope.FromString(envelope).payload)
    if (
        common_pb2.ChannelHeader.FromString(payload.header.channel_header).type
        != common_pb2.ENDORSER_TRANSACTION
    ):
        return None
    (action,) = transaction_pb2.Transaction.FromString(payload.data).actions
    action = transaction_pb2.ChaincodeActionPayload.FromString(action.payload)
    response = ProposalResponsePayload.FromString(action.action.proposal_response_payload)
    results = TxReadWriteSet.FromString(proposal_pb2.ChaincodeAction.FromString(response.extension).results)
    writes = {
        write.key: write.value
        for each in results.ns_rwset
        if each.namespace == chaincode
        for write in KVRWSet.FromString(each.rwset).writes
    }
    if not writes:
        return None
    creator = common_pb2.SignatureHeader.FromString(payload.header.signature_header).creator
    proposal = proposal_pb2.ChaincodeProposalPayload.FromString(action.chaincode_proposal_payload)
    arguments = ChaincodeInvocationSpec.FromString(proposal.input).chaincode_spec.input.args
    return Entry(from_arguments(SerializedIdentity.FromString(creator).mspid, arguments), writes)


def _hash(header: common_pb2.BlockHeader) -> bytes:
    """Fabric hashes a header as the DER sequence of its number and its two hashes."""

    def element(tag: int, content: bytes) -> bytes:
        return bytes([tag, len(content)]) + content

    number = header.number.to_bytes(header.number.bit_length() // 8 + 1)
    fields = element(0x02, number) + element(0x04, header.previous_hash) + element(0x04, header.data_hash)
    return hashlib.sha256(element(0x30, fields)).digest()
