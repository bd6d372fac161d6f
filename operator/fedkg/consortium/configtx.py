"""The channel, as configtxgen reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from fedkg.consortium.tools import run

CHANNEL = "fedkg"
BATCH_TIMEOUT = "50ms"
"""A round needs eight blocks, one after another."""


@dataclass(frozen=True)
class Node:
    host: str
    port: int
    certificate: Path | None = None
    """Of an orderer's TLS."""


@dataclass(frozen=True)
class Party:
    """An organisation, and the peers or the orderers that it runs."""

    msp_id: str
    msp: Path
    nodes: Sequence[Node]


def write_genesis(
    block: Path, peers: Sequence[Party], orderers: Sequence[Party], batch_timeout: str = BATCH_TIMEOUT
) -> None:
    profile = {
        "Capabilities": {"V3_0": True},
        "Policies": _policies(),
        "Orderer": _ordering(orderers, batch_timeout),
        "Application": _application(peers),
    }
    block.with_name("configtx.yaml").write_text(yaml.safe_dump({"Profiles": {CHANNEL: profile}}))
    names = ["-profile", CHANNEL, "-channelID", CHANNEL]
    run("configtxgen", "-configPath", block.parent, *names, "-outputBlock", block)


def _ordering(parties: Sequence[Party], batch_timeout: str) -> dict[str, Any]:
    consenters = [
        {"Host": node.host, "Port": node.port}
        | dict.fromkeys(("ClientTLSCert", "ServerTLSCert"), str(node.certificate))
        for each in parties
        for node in each.nodes
    ]
    return {
        "OrdererType": "etcdraft",
        "BatchTimeout": batch_timeout,
        "BatchSize": {"MaxMessageCount": 500, "AbsoluteMaxBytes": "10 MB", "PreferredMaxBytes": "2 MB"},
        "Capabilities": {"V2_0": True},
        # Under Raft, each orderer signs its own copy of a block.
        "Policies": _policies(BlockValidation="ANY Writers"),
        "EtcdRaft": {"Options": {"TickInterval": "200ms"}, "Consenters": consenters},
        "Organizations": [
            _organisation(each, Writers=["orderer"])
            | {"OrdererEndpoints": [f"{node.host}:{node.port}" for node in each.nodes]}
            for each in parties
        ],
    }


def _application(parties: Sequence[Party]) -> dict[str, Any]:
    return {
        "Capabilities": {"V2_5": True},
        "Policies": _policies(
            Endorsement="MAJORITY Endorsement", LifecycleEndorsement="MAJORITY Endorsement"
        ),
        "Organizations": [
            _organisation(each, Writers=["admin", "client"], Endorsement=["peer"])
            | {"AnchorPeers": [{"Host": node.host, "Port": node.port} for node in each.nodes]}
            for each in parties
        ],
    }


def _organisation(party: Party, **roles: list[str]) -> dict[str, Any]:
    def signed_by(names: list[str]) -> dict[str, str]:
        signers = ", ".join(f"'{party.msp_id}.{name}'" for name in names)
        return {"Type": "Signature", "Rule": f"OR({signers})"}

    policies = {"Readers": ["member"], "Admins": ["admin"], **roles}
    return {
        "Name": party.msp_id,
        "ID": party.msp_id,
        "MSPDir": str(party.msp),
        "Policies": {policy: signed_by(names) for policy, names in policies.items()},
    }


def _policies(**extra: str) -> dict[str, Any]:
    rules = {"Readers": "ANY Readers", "Writers": "ANY Writers", "Admins": "MAJORITY Admins", **extra}
    return {name: {"Type": "ImplicitMeta", "Rule": rule} for name, rule in rules.items()}
