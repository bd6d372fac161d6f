"""The nodes of a test network, and the configuration that Fabric's programs read about them."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from fedkg.consortium import configtx
from fedkg.consortium.configtx import Party
from fedkg.consortium.tools import CHART
from tests.servers.processes import free_port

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


def parties(organisations, orderers):
    """The peers' organisations, and the one that runs all the orderers."""
    peers = [
        Party(each.msp_id, each.crypto / "msp", [configtx.Node(peer.host, peer.port) for peer in each.peers])
        for each in organisations
    ]
    consenters = [configtx.Node(each.host, each.port, Path(each.certificate)) for each in orderers]
    return peers, [Party(ORDERER_MSP, orderers[0].crypto.parents[1] / "msp", consenters)]


def orderer(node, data):
    config = _from_chart("orderer.yaml", node, data)
    config["General"] |= {"ListenAddress": node.host, "ListenPort": node.port, "LocalMSPID": ORDERER_MSP}
    config["Admin"]["ListenAddress"] = f"127.0.0.1:{node.admin_port}"
    config["Operations"]["ListenAddress"] = f"127.0.0.1:{node.operations_port}"
    config["Metrics"]["Provider"] = "prometheus"
    return config


def peer(node, organisation, data):
    config = _from_chart("core.yaml", node, data)
    config["peer"] |= {
        "id": node.name,
        "listenAddress": node.address,
        "address": node.address,
        "chaincodeListenAddress": f"127.0.0.1:{node.admin_port}",
        "localMspId": organisation.msp_id,
    }
    config["peer"]["gossip"] |= {
        "bootstrap": [each.address for each in organisation.peers],
        "externalEndpoint": node.address,
    }
    config["operations"]["listenAddress"] = f"127.0.0.1:{node.operations_port}"
    if node is not organisation.peers[0]:
        # A second peer talks to its chaincode as peers did before Fabric 3.1.
        config["chaincode"]["runtimeParams"] = {"useWriteBatch": False, "useGetMultipleKeys": False}
    return config


def _from_chart(name, node, data):
    """The chart's settings, with this node's files in place of the pod's."""
    places = {
        "/credentials/tls.crt": node.certificate,
        "/credentials/tls.key": node.key,
        "/credentials/ca.crt": node.ca,
        "/credentials/msp": node.crypto / "msp",
        "/var/hyperledger/production": data,
        "/opt/hyperledger/ccaas_builder": Path(__file__).with_name("builder"),
    }
    text = (CHART / "files" / name).read_text()
    for in_pod, here in places.items():
        text = text.replace(in_pod, str(here))
    return yaml.safe_load(text)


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
