"""Admit or remove a member. The proposal is a file, which goes round until a majority has signed it."""

import tempfile
from pathlib import Path
from typing import Literal

from fabric_protos.common.common_pb2 import CONFIG_UPDATE, ChannelHeader, Envelope, Payload
from fabric_protos.common.configtx_pb2 import ConfigUpdate, ConfigUpdateEnvelope
from google.protobuf.message import DecodeError
from pydantic import Base64Bytes, Field

from fedkg.consortium.bundle import Bundle, check_size
from fedkg.consortium.charter import genesis_of, read_config, read_members
from fedkg.consortium.configtx import CHANNEL
from fedkg.consortium.nodes import Nodes
from fedkg.consortium.tools import run
from fedkg.errors import InputError
from fedkg.manifest.document import Section


class Proposal(Section):
    format: Literal[1] = 1
    action: Literal["admit", "remove"]
    bundle: Bundle
    update: Base64Bytes = b""
    """Fabric's form of the change, which is what members sign. Each first works it out for itself."""
    signatures: dict[str, Base64Bytes] = Field(default={})

    def is_in_force(self, block: bytes) -> bool:
        is_member = self.bundle.fingerprint in [each.fingerprint for each in read_members(block)]
        return is_member == (self.action == "admit")


def checked(proposal: Proposal, block: bytes) -> Proposal:
    """Raises unless the update does what the proposal says, and nothing else. Fills in a missing one."""
    expected = _update(proposal, block)
    if not proposal.update:
        return proposal.model_copy(update={"update": expected})
    try:
        if ConfigUpdate.FromString(proposal.update) == ConfigUpdate.FromString(expected):
            return proposal
    except DecodeError:
        pass
    raise InputError(
        f"This proposal does not do just what it says, {proposal.action} {proposal.bundle.member}. "
        "It was altered, or the members have changed since it was made. Delete it, and make a new one."
    )


def signed(proposal: Proposal, nodes: Nodes) -> Proposal:
    path = nodes.file(_envelope(proposal.update, []))
    nodes.peer("channel", "signconfigtx", "--file", path)
    payload = Payload.FromString(Envelope.FromString(path.read_bytes()).payload)
    (signature,) = ConfigUpdateEnvelope.FromString(payload.data).signatures
    signatures = proposal.signatures | {nodes.home.member: signature.SerializeToString()}
    return proposal.model_copy(update={"signatures": signatures})


def submit(proposal: Proposal, nodes: Nodes) -> None:
    path = nodes.file(_envelope(proposal.update, list(proposal.signatures.values())))
    nodes.through_orderer("channel", "update", "--file", path)


def _update(proposal: Proposal, block: bytes) -> bytes:
    members = read_members(block)
    if proposal.action == "admit":
        members.append(proposal.bundle)
        check_size(len(members))
    else:
        members = [each for each in members if each.member != proposal.bundle.member]
    if len(members) < 2:
        raise InputError("A consortium needs at least two institutions. Admit another first.")

    # The organisations and the orderers follow from the members. Everything else stays as it is.
    target, wanted = read_config(block), read_config(genesis_of(members)).channel_group.groups
    sections = target.channel_group.groups
    for name, section in sections.items():
        section.ClearField("groups")
        section.groups.MergeFrom(wanted[name].groups)
    sections["Orderer"].values["ConsensusType"].value = wanted["Orderer"].values["ConsensusType"].value

    with tempfile.TemporaryDirectory() as scratch:
        original, updated, output = (Path(scratch, name) for name in ("original", "updated", "output"))
        original.write_bytes(read_config(block).SerializeToString())
        updated.write_bytes(target.SerializeToString())
        files = ["--original", original, "--updated", updated, "--output", output]
        run("configtxlator", "compute_update", "--channel_id", CHANNEL, *files)
        return output.read_bytes()


def _envelope(update: bytes, signatures: list[bytes]) -> bytes:
    content = ConfigUpdateEnvelope(config_update=update)
    try:
        for signature in signatures:
            content.signatures.add().ParseFromString(signature)
    except DecodeError as error:
        raise InputError("A signature on this proposal is damaged. Ask for the file again.") from error
    header = ChannelHeader(type=CONFIG_UPDATE, channel_id=CHANNEL)
    payload = Payload(header={"channel_header": header.SerializeToString()}, data=content.SerializeToString())
    return bytes(Envelope(payload=payload.SerializeToString()).SerializeToString())
