"""The charter: all that is needed to join a channel. The channel follows from the bundles alone."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from fabric_protos.common.common_pb2 import Block, Envelope, Payload
from fabric_protos.common.configtx_pb2 import Config, ConfigEnvelope, ConfigGroup
from fabric_protos.orderer.configuration_pb2 import ConsensusType
from fabric_protos.orderer.etcdraft.configuration_pb2 import ConfigMetadata
from google.protobuf.message import DecodeError
from pydantic import Base64Bytes, Field, model_validator

from fedkg.consortium.bundle import Bundle, check_distinct, check_size
from fedkg.consortium.configtx import Node, Party, write_genesis
from fedkg.errors import InputError
from fedkg.ledger.fabric.channel import read_organisations
from fedkg.manifest.document import Section

BY_MAJORITY = "/Channel/Admins"

Version = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$")]
"""Also the tag of the chaincode's image."""


class Definition(Section):
    """Of the chaincode. Each upgrade takes the next sequence number."""

    format: Literal[1] = 1
    sequence: int = Field(ge=1)
    version: Version


class Charter(Section):
    format: Literal[1] = 1
    chaincode: Definition
    genesis: Base64Bytes
    """A peer joins with the first block."""
    latest: Base64Bytes
    """An orderer joins with the last block that changed the configuration."""

    @model_validator(mode="after")
    def _is_readable(self) -> Self:
        try:
            for block in (self.genesis, self.latest):
                read_members(block)
        except (DecodeError, LookupError, ValueError):
            raise ValueError("these are not the blocks of a consortium; ask for the file again") from None
        return self

    @property
    def members(self) -> dict[str, Bundle]:
        return {each.member: each for each in read_members(self.latest)}

    @property
    def sequence(self) -> int:
        """How often the configuration has changed."""
        return int(read_config(self.latest).sequence)


def assemble(bundles: Sequence[Bundle], version: str) -> Charter:
    if len(bundles) < 2:
        raise InputError("A consortium needs at least two institutions. Give one bundle for each.")
    check_size(len(bundles))
    block = genesis_of(bundles)
    chaincode = Definition(sequence=1, version=version)
    # Not validated, because that would take the blocks for Base64.
    return Charter.model_construct(chaincode=chaincode, genesis=block, latest=block)


def is_standard(block: bytes) -> bool:
    """Whether the configuration is just what its members' bundles give, with nothing slipped in."""
    found = read_config(block).channel_group
    for element in _elements(found):
        element.version = 0
    return bool(found == read_config(genesis_of(read_members(block))).channel_group)


def genesis_of(bundles: Sequence[Bundle]) -> bytes:
    check_distinct(bundles)
    with tempfile.TemporaryDirectory() as name:
        folder, peers, orderers = Path(name), [], []
        for each in sorted(bundles, key=lambda each: each.member):
            msp = folder / each.member
            each.write_msp(msp)
            # The block holds this file's very bytes, so its line ends must be the same on every system.
            (certificate := msp / "orderer.pem").write_bytes(each.orderer_certificate.encode())
            peers.append(Party(each.member, msp, [Node(each.host, each.port_of("peer"))]))
            orderers.append(Party(each.member, msp, [Node(each.host, each.port_of("orderer"), certificate)]))
        write_genesis(folder / "genesis.block", peers, orderers)
        return _locked((folder / "genesis.block").read_bytes())


def read_config(block: bytes) -> Config:
    return ConfigEnvelope.FromString(_payload(Block.FromString(block)).data).config


def read_members(block: bytes) -> list[Bundle]:
    config = read_config(block)
    consensus = ConsensusType.FromString(config.channel_group.groups["Orderer"].values["ConsensusType"].value)
    consenters = {
        f"{each.host}:{each.port}": each for each in ConfigMetadata.FromString(consensus.metadata).consenters
    }
    members = []
    for organisation in read_organisations(config, "Orderer"):
        consenter = consenters[organisation.orderers[0]]
        members.append(
            Bundle(
                member=organisation.msp_id,
                host=consenter.host,
                port=consenter.port,
                authority=organisation.authorities.decode(),
                tls_authority=organisation.tls_authorities.decode(),
                orderer_certificate=consenter.server_tls_cert.decode(),
            )
        )
    if not members:
        raise ValueError("no members")
    return members


def _locked(genesis: bytes) -> bytes:
    """configtxgen lets each organisation change its own entry alone. Here that too takes a majority."""
    block = Block.FromString(genesis)
    payload = _payload(block)
    envelope = ConfigEnvelope.FromString(payload.data)
    for section in envelope.config.channel_group.groups.values():
        for organisation in section.groups.values():
            for element in _elements(organisation):
                element.mod_policy = BY_MAJORITY
    payload.data = envelope.SerializeToString()
    block.data.data[0] = Envelope(payload=payload.SerializeToString()).SerializeToString()
    block.header.data_hash = hashlib.sha256(block.data.data[0]).digest()
    return bytes(block.SerializeToString())


def _payload(block: Block) -> Payload:
    (envelope,) = block.data.data
    return Payload.FromString(Envelope.FromString(envelope).payload)


def _elements(group: ConfigGroup) -> Iterator[Any]:
    """The group, and every group, value and policy within it."""
    yield from (group, *group.values.values(), *group.policies.values())
    for inner in group.groups.values():
        yield from _elements(inner)
