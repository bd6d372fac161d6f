"""Install, approve and commit the chaincode. Each step looks at the ledger first, so it can be repeated."""

import json
from contextlib import closing
from typing import Any

from fabric_protos.peer.lifecycle.lifecycle_pb2 import CommitChaincodeDefinitionArgs

from fedkg.consortium.charter import Definition
from fedkg.consortium.configtx import CHANNEL
from fedkg.consortium.nodes import Nodes
from fedkg.consortium.package import CHAINCODE, package_id, package_of
from fedkg.consortium.tools import ToolFailed
from fedkg.ledger.fabric.gateway import CALL_SECONDS
from fedkg_chaincode.rules.records import majority


def committed(nodes: Nodes) -> Definition | None:
    for each in _query(nodes, "querycommitted", "--channelID", CHANNEL).get("chaincode_definitions", []):
        if each["name"] == CHAINCODE:
            return Definition(sequence=each["sequence"], version=each["version"])
    return None


def support(nodes: Nodes, definition: Definition) -> list[str]:
    """Approve a definition, and commit it if a majority has. Returns who is awaited, until it is in force."""
    package = package_of(nodes.home, definition.sequence)
    installed = _query(nodes, "queryinstalled").get("installed_chaincodes", [])
    if package_id(package) not in [each["package_id"] for each in installed]:
        nodes.peer("lifecycle", "chaincode", "install", package)

    # Both queries compare hashes. What an approval holds is private, and is lost with the peer's volume.
    fields = ["--name", CHAINCODE, "--version", definition.version, "--sequence", definition.sequence]
    in_force = committed(nodes) == definition
    query = ["querycommitted", "--name", CHAINCODE] if in_force else ["checkcommitreadiness", *fields]
    approvals: dict[str, bool] = _query(nodes, *query, "--channelID", CHANNEL)["approvals"]
    if not approvals.get(nodes.home.member):
        nodes.through_orderer(
            "lifecycle", "chaincode", "approveformyorg", *fields, "--package-id", package_id(package)
        )
        return support(nodes, definition)
    if in_force:
        return []
    if sum(approvals.values()) < majority(list(approvals)):
        return sorted(member for member, approved in approvals.items() if not approved)
    _commit(nodes, definition)
    return []


def _commit(nodes: Nodes, definition: Definition) -> None:
    """Through the gateway, because `peer` would have to reach the other members' peers from this machine."""
    arguments = CommitChaincodeDefinitionArgs(
        name=CHAINCODE, sequence=definition.sequence, version=definition.version
    )
    with closing(nodes.gateway()) as gateway:
        endorsed = gateway.endorse(
            "_lifecycle", [b"CommitChaincodeDefinition", arguments.SerializeToString()]
        )
        gateway.submit(endorsed)
        code, _ = gateway.commit_status(endorsed.transaction_id, CALL_SECONDS)
    if code != "VALID":
        raise ToolFailed(f"Fabric found the commit of the chaincode invalid: {code}")


def _query(nodes: Nodes, *arguments: object) -> Any:
    return json.loads(nodes.peer("lifecycle", "chaincode", *arguments, "--output", "json"))
