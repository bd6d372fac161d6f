"""The nodes of a test network, and the configuration that Fabric's programs read about them."""

from dataclasses import dataclass, field
from pathlib import Path

from tests.servers.processes import free_port

CHANNEL = "fedkg"
CHAINCODE = "fedkg"
ORDERER_MSP = "OrdererMSP"


@dataclass
class Node:
    """A peer or an orderer."""

    name: str
    host: str
    crypto: Path
    port: int = field(default_factory=free_port)
    admin_port: int = field(default_factory=free_port)
    operations_port: int = field(default_factory=free_port)

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    @property
    def key(self):
        return str(self.crypto / "tls/server.key")

    @property
    def certificate(self):
        return str(self.crypto / "tls/server.crt")

    @property
    def ca(self):
        return str(self.crypto / "tls/ca.crt")


@dataclass
class Organisation:
    msp_id: str
    crypto: Path
    peers: list[Node]

    @property
    def msp(self):
        """The MSP folder of an ordinary client."""
        return self.crypto / f"users/User1@{self.msp_id}/msp"

    @property
    def admin_msp(self):
        return self.crypto / f"users/Admin@{self.msp_id}/msp"

    @property
    def chaincode_tls(self):
        return self.crypto / f"peers/chaincode.{self.msp_id}/tls"

    @property
    def profile(self):
        return self.crypto / "connection.yaml"


def identities(organisations, orderers, names):
    def specs(hosts):
        return [{"Hostname": host.split(".")[0], "SANS": names} for host in hosts]

    return {
        "OrdererOrgs": [
            {
                "Name": "ordering",
                "Domain": "ordering",
                "EnableNodeOUs": True,
                "Specs": specs(orderer.name for orderer in orderers),
            }
        ],
        "PeerOrgs": [
            {
                "Name": organisation.msp_id,
                "Domain": organisation.msp_id,
                "EnableNodeOUs": True,
                "Users": {"Count": 1},
                "Specs": specs(["chaincode", *(peer.name for peer in organisation.peers)]),
            }
            for organisation in organisations
        ],
    }


def _channel_member(msp_id, crypto, **roles):
    def signed_by(names):
        return {"Type": "Signature", "Rule": f"OR({', '.join(repr(f'{msp_id}.{name}') for name in names)})"}

    policies = {"Readers": ["member"], "Admins": ["admin"], **roles}
    return {
        "Name": msp_id,
        "ID": msp_id,
        "MSPDir": str(crypto / "msp"),
        "Policies": {policy: signed_by(names) for policy, names in policies.items()},
    }


def _policies(**extra):
    rules = {"Readers": "ANY Readers", "Writers": "ANY Writers", "Admins": "MAJORITY Admins", **extra}
    return {name: {"Type": "ImplicitMeta", "Rule": rule} for name, rule in rules.items()}


def channel(organisations, orderers, batch_timeout):
    ordering = {
        "OrdererType": "etcdraft",
        "BatchTimeout": batch_timeout,
        "BatchSize": {"MaxMessageCount": 500, "AbsoluteMaxBytes": "10 MB", "PreferredMaxBytes": "2 MB"},
        "Capabilities": {"V2_0": True},
        "Policies": _policies(BlockValidation="ANY Writers"),
        "EtcdRaft": {
            "Options": {"TickInterval": "200ms"},
            "Consenters": [
                {
                    "Host": orderer.host,
                    "Port": orderer.port,
                    "ClientTLSCert": orderer.certificate,
                    "ServerTLSCert": orderer.certificate,
                }
                for orderer in orderers
            ],
        },
        "Organizations": [
            _channel_member(ORDERER_MSP, orderers[0].crypto.parents[1], Writers=["member"])
            | {"OrdererEndpoints": [orderer.address for orderer in orderers]}
        ],
    }
    application = {
        "Capabilities": {"V2_5": True},
        "Policies": _policies(
            Endorsement="MAJORITY Endorsement", LifecycleEndorsement="MAJORITY Endorsement"
        ),
        "Organizations": [
            _channel_member(member.msp_id, member.crypto, Writers=["admin", "client"], Endorsement=["peer"])
            | {"AnchorPeers": [{"Host": peer.host, "Port": peer.port} for peer in member.peers]}
            for member in organisations
        ],
    }
    profile = {"Capabilities": {"V3_0": True}, "Policies": _policies()}
    return {"Profiles": {CHANNEL: profile | {"Orderer": ordering, "Application": application}}}


def orderer(node, data):
    tls = {"Enabled": True, "PrivateKey": node.key, "Certificate": node.certificate}
    return {
        "General": {
            "ListenAddress": node.host,
            "ListenPort": node.port,
            "TLS": tls | {"RootCAs": [node.ca]},
            "Cluster": {"ClientCertificate": node.certificate, "ClientPrivateKey": node.key},
            "Backoff": {"BaseDelay": "200ms", "Multiplier": 1.6, "MaxDelay": "1s"},
            "LocalMSPDir": str(node.crypto / "msp"),
            "LocalMSPID": ORDERER_MSP,
        },
        "FileLedger": {"Location": str(data / "ledger")},
        "Operations": {"ListenAddress": f"127.0.0.1:{node.operations_port}"},
        "Metrics": {"Provider": "prometheus"},
        "Admin": {
            "ListenAddress": f"127.0.0.1:{node.admin_port}",
            "TLS": tls | {"ClientAuthRequired": True, "ClientRootCAs": [node.ca]},
        },
        "ChannelParticipation": {"Enabled": True, "MaxRequestBodySize": "1 MB"},
        "Consensus": {"WALDir": str(data / "wal"), "SnapDir": str(data / "snapshots")},
    }


def peer(node, organisation, data, builder):
    """Without vm.endpoint, the peer never looks for Docker."""
    # A second peer talks to its chaincode as peers did before Fabric 3.1.
    batching = node is organisation.peers[0]
    return {
        "peer": {
            "id": node.name,
            "networkId": "test",
            "listenAddress": node.address,
            "address": node.address,
            "chaincodeListenAddress": f"127.0.0.1:{node.admin_port}",
            "localMspId": organisation.msp_id,
            "localMspType": "bccsp",
            "mspConfigPath": str(node.crypto / "msp"),
            "fileSystemPath": str(data / "ledger"),
            "BCCSP": {"Default": "SW", "SW": {"Hash": "SHA2", "Security": 256}},
            "authentication": {"timewindow": "15m"},
            "tls": {
                "enabled": True,
                "cert": {"file": node.certificate},
                "key": {"file": node.key},
                "rootcert": {"file": node.ca},
            },
            "gateway": {"enabled": True, "dialTimeout": "3s"},
            "discovery": {"enabled": True},
            "gossip": {
                "bootstrap": [each.address for each in organisation.peers],
                "externalEndpoint": node.address,
                "orgLeader": True,
                "useLeaderElection": False,
                # With the default timers, peers take half a minute to find each other.
                "reconnectInterval": "1s",
                "aliveTimeInterval": "2s",
                "aliveExpirationTimeout": "25s",
                "state": {"enabled": False},
                "pvtData": {"pushAckTimeout": "3s", "pullRetryThreshold": "3s"},
            },
            "deliveryclient": {"blockGossipEnabled": False, "reConnectBackoffThreshold": "1s"},
            "handlers": {
                "authFilters": [
                    {"name": name} for name in ("DefaultAuth", "ExpirationCheck", "TimeWindowCheck")
                ],
                "decorators": [{"name": "DefaultDecorator"}],
                "endorsers": {"escc": {"name": "DefaultEndorsement"}},
                "validators": {"vscc": {"name": "DefaultValidation"}},
            },
        },
        "chaincode": {
            "mode": "net",
            "executetimeout": "30s",
            "installTimeout": "300s",
            "startuptimeout": "300s",
            "runtimeParams": {"useWriteBatch": batching, "useGetMultipleKeys": batching},
            "externalBuilders": [{"name": "ccaas", "path": str(builder)}],
            "system": dict.fromkeys(("_lifecycle", "cscc", "qscc"), "enable"),
        },
        "ledger": {
            "state": {"stateDatabase": "goleveldb", "totalQueryLimit": 100000},
            "snapshots": {"rootDir": str(data / "snapshots")},
        },
        "operations": {"listenAddress": f"127.0.0.1:{node.operations_port}"},
        "metrics": {"provider": "disabled"},
    }


def connection_profile(organisation):
    """In the form that Fabric's own test network writes."""
    name = organisation.msp_id
    return {
        "name": f"test-{name}",
        "version": "1.0.0",
        "client": {"organization": name},
        "organizations": {name: {"mspid": name, "peers": [node.name for node in organisation.peers]}},
        "peers": {
            node.name: {
                "url": f"grpcs://{node.address}",
                "tlsCACerts": {"pem": Path(node.ca).read_text()},
                "grpcOptions": {"ssl-target-name-override": node.name},
            }
            for node in organisation.peers
        },
    }
