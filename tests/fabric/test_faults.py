"""Every fault, in every phase, ends in one agreed model and a clean audit."""

import time
from itertools import pairwise

import pytest

from fedkg.ledger.reading import read_round
from tests.fabric.federation import MEMBERS, OPERATIONS, incidents, rejections

SHORT_DEADLINES = {"work_seconds": 10, "reveal_seconds": 10}
OUTAGE_SECONDS = 3


def others(*absent):
    return [member for member in MEMBERS if member not in absent]


def next_phase(phase):
    phases = list(OPERATIONS)
    return phases[(phases.index(phase) + 1) % len(phases)]


def assert_nobody_was_left_out(rounds):
    assert incidents(rounds) == rejections(rounds) == []
    for round_ in rounds:
        assert len(round_["accepted"]) == len(round_["model"]["addresses"]) == len(MEMBERS)


def test_a_member_killed_in_each_phase_goes_on_when_restarted(federation):
    """In round 1 it dies with its work done and not sent, and in round 2 before it starts."""
    points = [f"send {operation}" for operation in ("approve", *OPERATIONS.values(), "close")]
    points += [f"see {phase}" for phase in (*OPERATIONS, "finished")]
    federation.start(rounds=2, hold=points[0])
    federation.hold(None, others("east"))
    for point, following in pairwise([*points, None]):
        # East is the first in line to close a phase.
        federation.reach(point, ["east"])
        federation.processes.kill("east")
        federation.hold(following, ["east"])
        federation.processes.restart("east")
    assert_nobody_was_left_out(federation.finish())


@pytest.mark.parametrize("phase", OPERATIONS)
def test_a_member_gone_for_good_is_left_behind(federation, phase):
    federation.start(rounds=2, hold=f"see {phase}", **SHORT_DEADLINES)
    federation.reach(f"see {phase}")
    federation.processes.kill("west")
    rounds = federation.finish(others("west"))
    assert ("west", "withheld-reveal" if phase == "reveal" else "missed-deadline") in incidents(rounds)
    assert "west" not in rounds[1]["trainers"]


def test_without_a_quorum_the_federation_waits_and_says_for_whom(federation):
    gone = ["south", "west"]
    federation.start(rounds=2, hold="see train", **SHORT_DEADLINES)
    for phase in OPERATIONS:
        federation.reach(f"see {phase}")
        step = federation.view()["head"]["step"]
        for member in gone:
            federation.processes.kill(member)
        federation.hold(None)
        federation.wait_for_view(lambda view: view["expired"] == others(*gone), "the deadline to pass")
        status = federation.command("east", "status").stdout
        assert "waiting for south, west" in status
        assert "a quorum needs 1 more of south, west" in status
        assert federation.view()["head"]["step"] == step
        federation.hold(f"see {next_phase(phase)}")
        for member in gone:
            federation.processes.restart(member)
    assert_nobody_was_left_out(federation.finish())


def test_peers_down_in_each_phase(federation, institutions):
    """North loses the peer that it is using and has another. South loses its only one."""
    organisations, servers = institutions.network.organisations, institutions.processes
    federation.start(rounds=2, hold="send update")
    for index, (phase, operation) in enumerate(OPERATIONS.items()):
        federation.reach(f"send {operation}")
        for peer in (organisations["north"].peers[index % 2], organisations["south"].peers[0]):
            servers.kill(peer.name)
        federation.hold(f"send {OPERATIONS[next_phase(phase)]}")
        federation.wait_for_view(lambda view: view["acted"] == others("south"), "the others to act")
        institutions.revive()
    assert_nobody_was_left_out(federation.finish())


def test_the_raft_leader_killed_in_each_phase(federation, institutions):
    federation.start(rounds=2, hold="send update")
    federation.reach("send update")
    for phase in OPERATIONS:
        leader = institutions.network.raft_leader()
        institutions.processes.kill(leader.name)
        federation.reach(f"send {OPERATIONS[next_phase(phase)]}")
        assert institutions.network.raft_leader() != leader
        institutions.revive()
    assert_nobody_was_left_out(federation.finish())


@pytest.mark.parametrize("kind", ["s3", "fastdfs"])
def test_a_store_down_for_a_while_in_each_phase(federation, institutions, fastdfs, kind):
    server = institutions.s3["south"].name if kind == "s3" else fastdfs.storage_process("south")
    federation.start(rounds=2, hold="see train", stores=None if kind == "s3" else fastdfs.settings())
    for phase in OPERATIONS:
        federation.reach(f"see {phase}")
        institutions.processes.kill(server)
        if phase == "reveal":  # Which needs no store.
            federation.reach("see aggregate")
        else:
            federation.hold(f"see {next_phase(phase)}")
            federation.wait(
                lambda task=f"Round 1: {phase}.": task in federation.log("south"), "south to start"
            )
            time.sleep(OUTAGE_SECONDS)
            assert "south" not in federation.view()["acted"]
        institutions.processes.restart(server)
    assert_nobody_was_left_out(federation.finish())


@pytest.mark.parametrize("swap", [False, True], ids=["deleted", "swapped"])
def test_an_owner_withdraws_its_update_in_each_phase(federation, swap):
    def withdraw(owner, address):
        store = federation.stores(owner)[owner]
        if swap:
            store.put(address["key"], bytes(address["size"]))
        else:
            store.delete(address["key"])

    def update_of(owner, round_):
        return next(each for each in round_["accepted"] if each["member"] == owner)["addresses"][0]

    federation.start(rounds=2, hold="see score")
    federation.reach("see score")
    withdraw("east", federation.view()["round"]["submissions"]["east"]["address"])
    federation.reach("see reveal")
    withdraw("north", federation.view()["round"]["submissions"]["north"]["address"])
    federation.reach("see aggregate")
    withdraw("south", update_of("south", federation.view()["round"]))
    for member in MEMBERS:
        # So that none aggregates from what it remembers.
        federation.processes.restart(member)
    federation.reach("see train")
    withdraw("west", update_of("west", read_round(federation.ledger("east"), 1)))

    rounds = federation.finish(warnings=True)
    # Only east withdrew before the scorers had made their copies.
    assert rejections(rounds) == [("east", "wrong-digest" if swap else "unavailable")]
    assert [each["member"] for each in rounds[0]["accepted"]] == others("east")
    named = [warning.split(": ")[:2] for warning in federation.audit.warnings]
    assert named == [["round 1", f"the update of {owner}"] for owner in others("east")]


def test_the_chaincode_is_upgraded_in_the_middle_of_a_round(federation, institutions):
    federation.start(rounds=2, hold="send reveal")
    federation.reach("send reveal")
    old_servers = list(institutions.chaincode_servers.values())
    institutions.serve_chaincode()
    institutions.network.define(federation.chaincode)
    for server in old_servers:
        institutions.processes.stop(server)
        assert institutions.processes[server].returncode == 0
    assert_nobody_was_left_out(federation.finish())
