"""A real Fabric network of plain processes: TLS, Raft orderers and majority endorsement."""

import re
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from fedkg.consortium.configtx import BATCH_TIMEOUT, CHANNEL, write_genesis
from fedkg.consortium.package import CHAINCODE, pack, package_id
from tests.servers import fabric_config
from tests.servers.fabric_config import Node, Organisation
from tests.servers.processes import free_port, require, run, wait_until

HOST = "127.0.0.1"
PATIENCE = 60


class FabricNetwork:
    """One organisation for each member, with one peer, or two for those in `two_peers`."""

    def __init__(self, processes, members, two_peers=()):
        self.processes = processes
        self.folder = processes.folder / "fabric"
        self._block = self.folder / "genesis.block"
        self._packages = {}
        self._sequences = {}
        ordering = self.folder / "crypto/ordererOrganizations/ordering/orderers"
        self.orderers = [self._node(f"orderer{index}.ordering", ordering) for index in range(3)]
        self.organisations = {}
        for member in members:
            crypto = self.folder / "crypto/peerOrganizations" / member
            count = 2 if member in two_peers else 1
            peers = [self._node(f"peer{index}.{member}", crypto / "peers") for index in range(count)]
            self.organisations[member] = Organisation(member, crypto, peers)

    @property
    def peers(self):
        return [peer for organisation in self.organisations.values() for peer in organisation.peers]

    def start(self, batch_timeout=BATCH_TIMEOUT):
        """Start every node and join it to the channel."""
        require("peer", "orderer", "cryptogen", "configtxgen", "osnadmin")
        self._configure(batch_timeout)
        for node in self.orderers:
            self.processes.start(node.name, ["orderer"], self._environment(node))
        for node in self.peers:
            self.processes.start(node.name, ["peer", "node", "start"], self._environment(node))
        for node in self.orderers:
            self._join_orderer(node)
        for member, organisation in self.organisations.items():
            for node in organisation.peers:
                self.processes.wait_for_port(node.name, node.address)
                self._as_admin(member, node, "channel", "join", "-b", self._block)

    def install(self, member, address):
        """Tell a member's peers to dial their chaincode server at `address`. Returns the package id."""
        organisation = self.organisations[member]
        client = organisation.peers[0]
        package = pack(address, Path(client.ca), Path(client.certificate), Path(client.key))
        path = organisation.crypto / "package.tgz"
        path.write_bytes(package)
        for node in organisation.peers:
            self._as_admin(member, node, "lifecycle", "chaincode", "install", path)
        self._packages[member] = package_id(path)
        return self._packages[member]

    def serve_chaincode(self, member, release=None):
        """Install a chaincode server for a member and run it here. Returns the name of its process.

        `release` is the environment in which another release runs.
        """
        address = f"{HOST}:{free_port()}"
        tls = self.organisations[member].chaincode_tls
        name = f"chaincode.{member}.{address}"
        environment = {
            "CHAINCODE_ID": self.install(member, address),
            "CHAINCODE_SERVER_ADDRESS": address,
            "CHAINCODE_TLS_KEY": tls / "server.key",
            "CHAINCODE_TLS_CERT": tls / "server.crt",
            "CHAINCODE_CLIENT_CA_CERT": tls / "ca.crt",
        }
        self.processes.start_module(name, "fedkg_chaincode", env=environment | (release or {}))
        self.processes.wait_for_port(name, address)
        return name

    def define(self, name=CHAINCODE):
        """Approve and commit what each member installed last. A new name has an empty state."""
        sequence = self._sequences[name] = self._sequences.get(name, 0) + 1
        definition = ["-C", CHANNEL, "-n", name, "-v", sequence, "--sequence", sequence]
        orderer = self.raft_leader()
        definition += ["-o", orderer.address, "--tls", "--cafile", orderer.ca]

        def approve(member):
            approval = ["approveformyorg", *definition, "--package-id", self._packages[member]]
            self._as_admin(member, self.organisations[member].peers[0], "lifecycle", "chaincode", *approval)

        with ThreadPoolExecutor() as pool:
            list(pool.map(approve, self.organisations))
        for node in self.peers:
            definition += ["--peerAddresses", node.address, "--tlsRootCertFiles", node.ca]
        first = next(iter(self.organisations))
        self._as_admin(first, self.peers[0], "lifecycle", "chaincode", "commit", *definition)

    def raft_leader(self):
        def leads(node):
            try:
                with urllib.request.urlopen(f"http://127.0.0.1:{node.operations_port}/metrics") as reply:
                    return re.search(rb"^consensus_etcdraft_is_leader\S* 1", reply.read(), re.MULTILINE)
            except OSError:
                return False

        return wait_until(lambda: next(filter(leads, self.orderers), None), "a Raft leader")

    def _node(self, name, crypto):
        return Node(name, HOST, crypto / name)

    def _configure(self, batch_timeout):
        organisations = list(self.organisations.values())
        identities = self.folder / "identities.yaml"
        _write(identities, fabric_config.identities(organisations, self.orderers, [HOST]))
        run("cryptogen", "generate", "--config", identities, "--output", self.folder / "crypto")
        write_genesis(self._block, *fabric_config.parties(organisations, self.orderers), batch_timeout)
        for node in self.orderers:
            data = self.folder / node.name
            _write(data / "orderer.yaml", fabric_config.orderer(node, data))
        for organisation in organisations:
            _write(organisation.profile, fabric_config.connection_profile(organisation))
            for node in organisation.peers:
                data = self.folder / node.name
                _write(data / "core.yaml", fabric_config.peer(node, organisation, data))

    def _join_orderer(self, node):
        admin = f"127.0.0.1:{node.admin_port}"
        self.processes.wait_for_port(node.name, admin)
        tls = ["--ca-file", node.ca, "--client-cert", node.certificate, "--client-key", node.key]
        reply = run("osnadmin", "channel", "join", "-o", admin, "-c", CHANNEL, "-b", self._block, *tls)
        # osnadmin exits with 0 on HTTP errors too.
        assert "Status: 201" in reply, reply

    def _as_admin(self, member, node, *arguments):
        admin = {"CORE_PEER_MSPCONFIGPATH": self.organisations[member].admin_msp}
        return run("peer", *arguments, env=self._environment(node) | admin, patience=PATIENCE)

    def _environment(self, node):
        return {"FABRIC_CFG_PATH": self.folder / node.name, "FABRIC_LOGGING_SPEC": "warning:grpc=error"}


def _write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document))
