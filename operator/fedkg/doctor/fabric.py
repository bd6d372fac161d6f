"""Check a member's identity, its peers, the channel's orderers and the chaincode."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from fabric_protos.common.configtx_pb2 import Config
from fabric_protos.peer.lifecycle import lifecycle_pb2

from fedkg.doctor.finding import Finding, examine
from fedkg.errors import FedkgError
from fedkg.ledger.fabric.channel import read_organisations
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.fabric.identity import Identity, read_identity
from fedkg.ledger.fabric.profile import Endpoint, read_endpoints
from fedkg.manifest.endpoints import FabricLedgerSettings

SYNC = "`fedkg consortium sync`"
MAX_BLOCKS_BEHIND = 10


def check_fabric(settings: FabricLedgerSettings, member: str) -> Generator[Finding, None, list[str] | None]:
    """Returns the channel's members, if a peer answers."""
    try:
        identity, endpoints = read_identity(settings.msp, member), read_endpoints(settings.profile, member)
    except FedkgError as error:
        yield Finding("identity", False, str(error), "Restore these files from your backup.")
        return None
    yield Finding("identity", True, f"the key fits the certificate of {member}.")

    with ExitStack() as stack:
        answering = None
        for endpoint in endpoints:
            gateway = stack.enter_context(closing(Gateway(endpoint, identity, settings.channel)))
            cure = f"Run {SYNC}, which starts it and joins it. Then check DNS and firewalls for this address."
            yield (finding := examine("peer", partial(_peer, gateway), cure))
            answering = (gateway, endpoint) if finding.sound else answering
        if answering is None:
            return None
        gateway, endpoint = answering
        config = Config.FromString(gateway.evaluate("cscc", [b"GetChannelConfig", settings.channel.encode()]))
        members = [each.msp_id for each in read_organisations(config, "Application")]
        for other in (each for each in members if each != member):
            cure = f"Ask {other} to run {SYNC}. Then check DNS and firewalls between both clusters."
            yield examine(f"peer of {other}", partial(_other_peer, gateway, other), cure)
        yield from _orderers(config, gateway, endpoint, identity, settings.channel)
        cure = f"Run {SYNC}, which approves and starts it. A majority must have done so."
        yield examine("chaincode", partial(_chaincode, gateway, settings.chaincode, member), cure)
    return members


def _peer(gateway: Gateway) -> str:
    return f"{gateway.address} accepts this identity, and has {gateway.height()} blocks."


def _other_peer(gateway: Gateway, member: str) -> str:
    return f"our peer reaches it, and it has {gateway.height(member)} blocks."


def _orderers(
    config: Config, peer: Gateway, own: Endpoint, identity: Identity, channel: str
) -> Iterator[Finding]:
    def check(endpoint: Endpoint) -> str:
        with closing(Gateway(endpoint, identity, channel)) as orderer:
            height = orderer.orderer_height()
        if (behind := height - peer.height()) > MAX_BLOCKS_BEHIND:
            raise FedkgError(f"{endpoint.address} has {behind} blocks that our peer has not fetched.")
        return f"{endpoint.address} has a leader, and {height} blocks."

    for each in read_organisations(config, "Orderer"):
        who = "Run" if each.msp_id == identity.msp_id else f"Ask {each.msp_id} to run"
        cure = f"{who} {SYNC}. A majority of the orderers must be up, and reachable from every peer."
        for address in each.orderers:
            endpoint = replace(own, address=address, authority=each.tls_authorities, certified_name=None)
            yield examine(f"orderer of {each.msp_id}", partial(check, endpoint), cure)


def _chaincode(gateway: Gateway, name: str, member: str) -> str:
    question = lifecycle_pb2.QueryChaincodeDefinitionArgs(name=name).SerializeToString()
    reply = gateway.evaluate("_lifecycle", [b"QueryChaincodeDefinition", question])
    definition = lifecycle_pb2.QueryChaincodeDefinitionResult.FromString(reply)
    version = f"version {definition.version} (sequence {definition.sequence}) is in force"
    if not definition.approvals.get(member):
        raise FedkgError(f"{version}, but {member} has not approved it.")
    return f"{version}, and {member} has approved it."
