"""Release 0.1.0 itself, taken from the repository's history: what it allowed, and the way on from it."""

import io
import os
import subprocess
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from fedkg.ledger.fabric.gateway import Gateway
from fedkg.ledger.interface import CallRefused
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import Driver, make_terms
from tests.fabric.federation import MEMBERS
from tests.fabric.test_faults import assert_nobody_was_left_out, others

RELEASE = "48e2aca"
TRIES = 5


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which a process runs that release."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[2])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": os.pathsep.join(str(folder / each) for each in ("", "operator", "chaincode"))}


@pytest.fixture
def serve(institutions, chaincode):
    """Upgrades the chaincode to what an environment runs. Other tests get the current one back."""
    served = [None]

    def upgrade(environment=None):
        old_servers = list(institutions.chaincode_servers.values())
        institutions.serve_chaincode(environment)
        institutions.network.define(chaincode)
        institutions.wait_until_level()
        for server in old_servers:
            institutions.processes.stop(server)
        served.append(environment)

    yield upgrade
    if served[-1]:
        upgrade()


def test_a_federation_in_mid_run_moves_to_the_new_rules_between_rounds(federation, serve, released):
    def upgrade(member, **rules):
        manifest = federation.folder / member / "federation.yaml"
        document = yaml.safe_load(manifest.read_text())
        document["spec"]["rules"] |= rules
        manifest.write_text(yaml.safe_dump(document))
        federation.processes.kill(member)
        federation.start_member(member)

    serve(released)
    federation.start(rounds=5, hold="send aggregate", environment=released)
    for point in ("send aggregate", "send reveal"):
        federation.reach(point)
    serve()
    for member in ("east", "north"):
        upgrade(member)
    # Both releases end round 2 together, and go through round 3 up to its average.
    for point in ("send update", "send aggregate"):
        federation.reach(point)
    upgrade("west")
    for member in others("west"):
        upgrade(member, version=2)
    federation.wait_for_view(lambda view: len(set(view["approvals"].values())) == 2, "a first approval")
    federation.wait_for_view(
        lambda view: len({view["approvals"][each] for each in others("west")}) == 1, "a majority to approve"
    )

    rounds = federation.finish()
    assert ["optimiser" in round_ for round_ in rounds] == [False, False, False, True, True]
    assert rounds[3]["base"] == rounds[2]["model"]
    assert rounds[3]["standings"]["east"]["trust"] >= rounds[2]["standings"]["east"]["trust"] > 500_000
    assert_nobody_was_left_out(rounds)


class Obstructed(Exception):
    pass


@pytest.mark.parametrize("version", [1, 2], ids=["released", "current"])
def test_only_the_release_lets_one_member_invalidate_every_close_and_its_removal(
    institutions, connect, serve, released, monkeypatch, version
):
    """West slips a write in between each endorsement and its commit."""
    if version == 1:
        serve(released)
    submit, hostile = Gateway.submit, connect("west")
    monkeypatch.setattr("fedkg.ledger.fabric.ledger.PATIENCE_SECONDS", 600)
    monkeypatch.setattr("fedkg.ledger.fabric.ledger.PAUSES_SECONDS", (0.01, 0.01))

    def in_step(member):
        ledger = connect(member)
        own = ledger.submit
        ledger.submit = lambda *arguments: (own(*arguments), institutions.wait_until_level())
        return ledger

    def tries_needed(call, obstruction, most):
        """None if the call was still invalid after `most` tries."""
        tries = 0

        def submit_after_west(gateway, endorsed):
            nonlocal tries
            if (tries := tries + 1) > most:
                raise Obstructed
            monkeypatch.setattr(Gateway, "submit", submit)
            with suppress(CallRefused):
                hostile.submit(*obstruction(tries))
            institutions.wait_until_level()
            monkeypatch.setattr(Gateway, "submit", submit_after_west)
            submit(gateway, endorsed)

        monkeypatch.setattr(Gateway, "submit", submit_after_west)
        try:
            with suppress(Obstructed):
                driver.ledger("east").submit(*call)
                return tries
        finally:
            monkeypatch.setattr(Gateway, "submit", submit)

    driver = Driver(MEMBERS, in_step, version=version).found()
    driver.absent, removal = {"west"}, make_terms(others("west"), version=version)
    driver.play_phase()
    for member in driver.due():
        driver.commit(member)
    close = "close", {"step": driver.head["step"], "now": 0}
    assert tries_needed(close, lambda _: ("rejoin", {}), TRIES) == {1: None, 2: 2}[version]

    if version == 1:
        driver.close()  # West lets it be.
    driver.play_round()
    for member in others("west"):
        driver.ledger(member).submit("approve", {"terms": removal})
    adopt = "adopt", {"terms": digest(removal), "now": 0}
    needed = tries_needed(adopt, lambda _: ("approve", {"terms": driver.terms}), 40)
    assert needed == {1: None, 2: 33}[version]
