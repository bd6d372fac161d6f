"""Separate institutions: each has its own peer, chaincode server, S3 server and credentials."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import yaml

from fedkg.consortium.configtx import CHANNEL
from fedkg.ledger.fabric import FabricLedger
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.fabric.identity import read_identity
from fedkg.ledger.fabric.profile import read_endpoints
from fedkg.ledger.interface import LedgerUnreachable
from fedkg.manifest.document import API_VERSION
from fedkg.manifest.endpoints import FabricLedgerSettings
from tests.servers.fabric import FabricNetwork
from tests.servers.processes import wait_until
from tests.servers.seaweed import Seaweed


class Institutions:
    def __init__(self, processes, members, two_peers=()):
        self.processes = processes
        self.members = list(members)
        self.network = FabricNetwork(processes, members, two_peers=two_peers)
        self.s3 = {member: Seaweed(processes, members, owners=[member]) for member in members}
        self.chaincode_servers = {}
        credentials = processes.folder / "aws-credentials"
        credentials.write_text(
            "".join(
                f"[{member}-at-{owner}]\naws_access_key_id = {key}\naws_secret_access_key = {secret}\n"
                for owner, server in self.s3.items()
                for member, (key, secret) in server.keys.items()
            )
        )
        self.environment = {
            "AWS_SHARED_CREDENTIALS_FILE": str(credentials),
            "AWS_EC2_METADATA_DISABLED": "true",
            "OMP_NUM_THREADS": "1",
        }
        self._numbers = itertools.count(1)

    def start(self, batch_timeout="50ms"):
        with ThreadPoolExecutor(len(self.s3)) as pool:
            starting = [pool.submit(server.start) for server in self.s3.values()]
            self.network.start(batch_timeout)
            self.serve_chaincode()
            for each in starting:
                each.result()

    def serve_chaincode(self, release=None):
        self.chaincode_servers = {
            member: self.network.serve_chaincode(member, release) for member in self.members
        }

    def revive(self):
        """Start again any peer, orderer or S3 server that was killed."""
        addresses = {node.name: node.address for node in (*self.network.orderers, *self.network.peers)}
        addresses |= {server.name: f"{server.host}:{server.port}" for server in self.s3.values()}
        killed = [name for name in addresses if not self.processes.is_running(name)]
        for name in killed:
            self.processes.restart(name)
        for name in killed:
            self.processes.wait_for_port(name, addresses[name])

    def new_ledger(self):
        """Define the chaincode under a new name, which is returned. Its state is empty."""
        name = f"fedkg{next(self._numbers)}"
        self.network.define(name)
        wait_until(partial(self._is_served_everywhere, name), f"every peer to serve {name}")
        return name

    @cached_property
    def gateways(self):
        """One for each peer."""
        return [
            Gateway(endpoint, read_identity(organisation.msp, member), CHANNEL)
            for member, organisation in self.network.organisations.items()
            for endpoint in read_endpoints(organisation.profile, member)
        ]

    def wait_until_level(self):
        """Wait until every peer has the blocks that any of them has now."""
        height = max(gateway.height() for gateway in self.gateways)
        wait_until(lambda: min(gateway.height() for gateway in self.gateways) >= height, f"block {height}")

    def _is_served_everywhere(self, chaincode):
        try:
            return all(gateway.endorse(chaincode, [b"head", b"{}"]) for gateway in self.gateways)
        except LedgerUnreachable:
            return False

    def connect(self, member, chaincode):
        return FabricLedger(FabricLedgerSettings(**self.ledger_settings(member, chaincode)), member)

    def ledger_settings(self, member, chaincode):
        organisation = self.network.organisations[member]
        files = {"profile": str(organisation.profile), "msp": str(organisation.msp)}
        return {"kind": "fabric", "chaincode": chaincode, **files}

    def s3_settings(self, member, owner, prefix=""):
        """How `member` reaches the store of `owner`."""
        server = self.s3[owner]
        return {
            "kind": "s3",
            "endpoint": server.endpoint,
            "bucket": server.bucket(owner),
            "prefix": prefix,
            "ca": str(server.ca),
            "profile": f"{member}-at-{owner}",
        }

    def write_configs(self, folder, chaincode, spec, graphs, stores=None):
        """A folder for each member, with its manifest and its config file. Returns those files by member.

        Stores that `stores` does not name are on S3.
        """
        configs = {}
        for member in self.members:
            own_s3 = {owner: self.s3_settings(member, owner, f"{chaincode}/") for owner in self.members}
            config = {
                "kind": "MemberConfig",
                "member": member,
                "graph": str(graphs[member]),
                "ledger": self.ledger_settings(member, chaincode),
                "stores": own_s3 | (stores or {}),
            }
            manifest = {"kind": "Federation", "spec": {"members": self.members, **spec}}
            (folder / member).mkdir(parents=True)
            for name, document in {"member.yaml": config, "federation.yaml": manifest}.items():
                (folder / member / name).write_text(yaml.safe_dump({"apiVersion": API_VERSION, **document}))
            configs[member] = folder / member / "member.yaml"
        return configs
