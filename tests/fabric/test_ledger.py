"""The cases of every ledger, and what only Fabric can do to a client."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import grpc
import pytest
import yaml
from fabric_protos.peer.chaincode_shim_pb2 import ChaincodeMessage
from fabric_protos.peer.chaincode_shim_pb2_grpc import ChaincodeStub

from fedkg.ledger.fabric import FabricLedger
from fedkg.ledger.fabric import ledger as fabric_ledger
from fedkg.ledger.fabric.blocks import read_entries
from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.interface import CallRefused, LedgerDamaged, LedgerUnreachable
from fedkg.ledger.reading import read_head, read_view
from fedkg.manifest.endpoints import FabricLedgerSettings
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import make_terms
from tests.fabric.federation import MEMBERS
from tests.ledger.cases import PATIENCE_SECONDS, LedgerCases

TERMS = make_terms(MEMBERS)


class TestFabricLedger(LedgerCases):
    @pytest.fixture
    def members(self):
        return MEMBERS

    @pytest.fixture
    def connect(self, connect, institutions):
        """The cases speak for several members in turn, so each write waits until every peer has it."""

        def connect_in_step(member):
            ledger = connect(member)
            submit = ledger.submit

            def submit_everywhere(*arguments):
                submit(*arguments)
                institutions.wait_until_level()

            ledger.submit = submit_everywhere
            return ledger

        return connect_in_step


def test_concurrent_calls_each_get_their_own_answer(connect):
    ledger = connect("east")

    def ask(number):
        with pytest.raises(CallRefused, match=f"no round {number};"):
            ledger.query("round", {"number": number})
        return read_head(ledger)["phase"]

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(ask, range(1, 161))) == {"founding"}


def test_a_call_is_endorsed_again_after_a_conflict(connect, monkeypatch):
    """Two tries with one request id race. The loser finds the winner's receipt, and writes nothing."""
    ledger, rival, codes = connect("east"), connect("east"), []
    submit, commit_status = Gateway.submit, Gateway.commit_status

    def submit_after_rival(gateway, endorsed):
        monkeypatch.setattr(Gateway, "submit", submit)
        rival.submit("approve", {"terms": TERMS}, "once")
        submit(gateway, endorsed)

    def record_status(*arguments):
        code, checkpoint = commit_status(*arguments)
        codes.append(code)
        return code, checkpoint

    monkeypatch.setattr(Gateway, "submit", submit_after_rival)
    monkeypatch.setattr(Gateway, "commit_status", record_status)
    ledger.submit("approve", {"terms": TERMS}, "once")
    assert codes == ["VALID", "MVCC_READ_CONFLICT", "VALID"]
    assert len(list(ledger.history())) == 1


@pytest.mark.parametrize("lost", ["transaction", "answer"])
def test_a_call_whose_fate_is_unknown_is_applied_exactly_once(connect, monkeypatch, lost):
    ledger, submit = connect("east"), Gateway.submit

    def fail_once(gateway, endorsed):
        monkeypatch.setattr(Gateway, "submit", submit)
        if lost == "answer":
            submit(gateway, endorsed)
            raise LedgerUnreachable("the connection broke")

    monkeypatch.setattr(Gateway, "submit", fail_once)
    ledger.submit("approve", {"terms": TERMS})
    assert [entry.call.operation for entry in ledger.history()] == ["approve"]


def test_events_resume_after_the_only_peer_was_down(connect, institutions):
    watcher = connect("south")
    read_head(watcher)
    assert not watcher.wait(0.2)
    institutions.processes.kill(institutions.network.organisations["south"].peers[0].name)
    with pytest.raises(LedgerUnreachable):
        read_head(watcher)
    connect("east").submit("approve", {"terms": TERMS})
    assert not watcher.wait(0.2)

    institutions.revive()
    assert watcher.wait(PATIENCE_SECONDS)
    assert not watcher.wait(0.2)


def test_events_and_writes_move_to_the_next_peer(connect, institutions):
    watcher, writer = connect("north"), connect("north")
    read_head(watcher)
    assert not watcher.wait(0.2)
    institutions.processes.kill(institutions.network.organisations["north"].peers[0].name)
    writer.submit("approve", {"terms": TERMS})
    assert watcher.wait(PATIENCE_SECONDS)
    assert read_view(watcher)["approvals"] == {"north": digest(TERMS)}


def test_nothing_is_written_without_a_majority_of_endorsers(connect, institutions, monkeypatch):
    ledger = connect("east")
    for member in ("south", "west"):
        institutions.processes.kill(institutions.network.organisations[member].peers[0].name)
    with monkeypatch.context() as patch, pytest.raises(LedgerUnreachable, match="endorsement"):
        patch.setattr(fabric_ledger, "PATIENCE_SECONDS", 1)
        ledger.submit("approve", {"terms": TERMS})
    assert list(ledger.history()) == []


def test_a_changed_block_is_noticed(institutions, chaincode):
    gateway = institutions.gateways[0]
    blocks = gateway.blocks(range(gateway.height()))
    assert list(read_entries(blocks, "absent")) == []
    blocks[0].data.data[0] = blocks[0].data.data[0].replace(b"north", b"nortH")
    with pytest.raises(LedgerDamaged, match="block 0"):
        list(read_entries(blocks, "absent"))


def test_a_peer_that_requires_a_client_certificate(institutions, chaincode, connect, tmp_path):
    connect("east").submit("approve", {"terms": TERMS})
    organisation, servers = institutions.network.organisations["east"], institutions.processes
    peer = organisation.peers[0]
    config = institutions.network.folder / peer.name / "core.yaml"
    usual = config.read_text()
    strict = yaml.safe_load(usual)
    strict["peer"]["tls"] |= {"clientAuthRequired": True, "clientRootCAs": {"files": [peer.ca]}}
    profile = yaml.safe_load(organisation.profile.read_text())
    profile["client"]["tlsCerts"] = {
        "client": {"key": {"path": peer.key}, "cert": {"path": peer.certificate}}
    }
    (tmp_path / "profile.yaml").write_text(yaml.safe_dump(profile))
    settings = institutions.ledger_settings("east", chaincode) | {"profile": tmp_path / "profile.yaml"}
    try:
        config.write_text(yaml.safe_dump(strict))
        servers.kill(peer.name)
        institutions.revive()
        with closing(FabricLedger(FabricLedgerSettings(**settings), "east")) as ledger:
            assert len(list(ledger.history())) == 1
        with pytest.raises(LedgerUnreachable):
            read_head(connect("east"))
    finally:
        config.write_text(usual)
        servers.kill(peer.name)


def test_the_chaincode_server_speaks_only_to_peers_of_its_own_organisation(institutions):
    organisations = institutions.network.organisations
    address = institutions.chaincode_servers["east"].removeprefix("chaincode.east.")
    authority = Path(organisations["east"].peers[0].ca).read_bytes()

    def greeting(peer):
        pair = [Path(file).read_bytes() for file in (peer.key, peer.certificate)] if peer else []
        with grpc.secure_channel(address, grpc.ssl_channel_credentials(authority, *pair)) as channel:
            return next(ChaincodeStub(channel).Connect(iter([]), timeout=PATIENCE_SECONDS)).type

    assert greeting(organisations["east"].peers[0]) == ChaincodeMessage.REGISTER
    for stranger in (None, organisations["west"].peers[0]):
        with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
            greeting(stranger)
