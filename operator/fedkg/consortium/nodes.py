"""An administrator's hold on its own peer and orderer."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fedkg.consortium.configtx import CHANNEL
from fedkg.consortium.home import Home
from fedkg.consortium.kubectl import Kubectl
from fedkg.consortium.tools import CHART, SOURCES, ToolFailed, require, run
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.fabric.identity import read_identity
from fedkg.ledger.fabric.profile import Endpoint

ORDERER_PORT, PEER_PORT, STORE_PORT, ADMIN_PORT = 7050, 7051, 7052, 7053
"""Within the pods."""


class Nodes:
    def __init__(self, home: Home, cluster: Kubectl, scratch: Path) -> None:
        self.home = home
        self.cluster = cluster
        self.scratch = scratch
        self._authority = home.keys["tls-ca"].certificate

    def peer(self, *arguments: object) -> str:
        environment = {
            "FABRIC_CFG_PATH": CHART / "files",
            "CORE_PEER_ADDRESS": self.cluster.tunnel("peer", PEER_PORT),
            "CORE_PEER_LOCALMSPID": self.home.member,
            "CORE_PEER_MSPCONFIGPATH": self.home.keys["admin"].folder,
            "CORE_PEER_TLS_ROOTCERT_FILE": self._authority,
        }
        return run("peer", *arguments, env=environment)

    def through_orderer(self, *arguments: object) -> str:
        """A `peer` command that also calls the orderer."""
        orderer = ["--orderer", self.cluster.tunnel("orderer", ORDERER_PORT), "--tls"]
        return self.peer(*arguments, "--channelID", CHANNEL, *orderer, "--cafile", self._authority)

    def gateway(self) -> Gateway:
        endpoint = Endpoint(self.cluster.tunnel("peer", PEER_PORT), self._authority.read_bytes())
        return Gateway(endpoint, read_identity(self.home.keys["admin"].folder, self.home.member), CHANNEL)

    def join(self) -> None:
        charter = self.home.charter
        if not self._osnadmin("list")["channels"]:
            self._osnadmin("join", "--channelID", CHANNEL, "--config-block", self.file(charter.latest))
        if CHANNEL not in self.peer("channel", "list").split():
            self.peer("channel", "join", "--blockpath", self.file(charter.genesis))

    def latest_config_block(self) -> bytes:
        """An orderer answers only while a majority of them have a leader."""
        self.through_orderer("channel", "fetch", "config", path := self.file(b""))
        return path.read_bytes()

    def orderer_height(self) -> int:
        return int(self._osnadmin("list", "--channelID", CHANNEL)["height"])

    def peer_height(self) -> int:
        said = self.peer("channel", "getinfo", "--channelID", CHANNEL)
        return int(json.loads(said[said.index("{") :])["height"])

    def file(self, content: bytes) -> Path:
        """For the next command."""
        (path := self.scratch / "argument").write_bytes(content)
        return path

    def _osnadmin(self, *arguments: object) -> Any:
        client = self.home.keys["client-tls"]
        tls = ["--ca-file", self._authority, "--client-cert", client.certificate, "--client-key", client.key]
        address = self.cluster.tunnel("orderer", ADMIN_PORT)
        said = run("osnadmin", "channel", *arguments, "--orderer-address", address, *tls)
        status, _, body = said.partition("\n")
        # osnadmin exits with 0 on HTTP errors too.
        if not status.startswith("Status: 2"):
            raise ToolFailed(f"osnadmin: {' '.join(said.split())}")
        return json.loads(body)


@contextmanager
def open_nodes(home: Home) -> Iterator[Nodes]:
    require(*SOURCES)
    with closing(Kubectl(home.settings)) as cluster, TemporaryDirectory() as scratch:
        yield Nodes(home, cluster, Path(scratch))
