"""What a hostile member tries is refused or outvoted, and the reason is on record.

The test holds that member just before it would send, and sends something else with its credentials.
"""

import hashlib
import pickle
import time
from contextlib import closing

import numpy as np
import pytest

from fedkg.ledger.fabric import FabricLedger
from fedkg.ledger.interface import CallRefused, CredentialRefused
from fedkg.manifest.document import read_document
from fedkg.manifest.endpoints import FabricLedgerSettings
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import from_terms
from fedkg.member.secret import load_secret
from fedkg.store.weights import encode
from fedkg.tasks.sealing import unseal
from tests.fabric.federation import MEMBERS, incidents, rejections

HOSTILE = "west"


def act(federation, member, operation, content):
    step = federation.view(member)["head"]["step"]
    federation.ledger(member).submit(operation, {"step": step, "content": content})


def publish(federation, member, content, stated=None):
    """Store `content`, and return an address that describes `stated`."""
    stated = stated or content
    sha256 = hashlib.sha256(stated).hexdigest()
    key = federation.stores(member)[member].put(f"hostile/{sha256}", content)
    return {"store": member, "key": key, "sha256": sha256, "size": len(stated)}


def some_weights(federation):
    return from_terms(federation.view()["terms"]).blueprint().initial_weights(7)


def chaincode_log(institutions, member):
    return institutions.processes.log(institutions.chaincode_servers[member]).read_text()


def test_acting_as_another_member_is_refused(federation, institutions):
    federation.start(rounds=1, hold="send update")
    federation.reach("send update")
    own_files = institutions.network.organisations[HOSTILE].msp
    settings = institutions.ledger_settings("east", federation.chaincode) | {"msp": own_files}
    update = {"address": publish(federation, HOSTILE, b"weights"), "samples": 1, "norm": 1, "progress": 0}

    impostor = FabricLedger(FabricLedgerSettings(**settings), "east")
    with closing(impostor), pytest.raises(CredentialRefused, match="does not accept this identity as east"):
        impostor.submit("update", {"step": 1, "content": update})
    peer = institutions.network.organisations["east"].peers[0]
    assert "unknown authority" in institutions.processes.log(peer.name).read_text()
    with pytest.raises(CallRefused, match="must have exactly these fields"):
        federation.ledger(HOSTILE).submit("update", {"step": 1, "content": update, "member": "east"})

    assert federation.view()["acted"] == []
    assert rejections(federation.finish()) == []


def test_an_address_outside_the_configured_stores_is_refused(federation, institutions):
    federation.start(rounds=1, hold="send update")
    federation.reach("send update")
    address = publish(federation, HOSTILE, b"weights")
    for change, reason in [
        ({"store": "east"}, "may use only its own"),
        ({"store": "https://store.invalid"}, "may use only its own"),
        ({"key": "https://store.invalid/weights"}, "stays inside its store"),
        ({"key": "../fedkg-east/weights"}, "stays inside its store"),
    ]:
        with pytest.raises(CallRefused, match=reason):
            act(
                federation,
                HOSTILE,
                "update",
                {"address": address | change, "samples": 1, "norm": 1, "progress": 0},
            )
        assert reason in chaincode_log(institutions, HOSTILE).splitlines()[-1]
    assert rejections(federation.finish()) == []


def test_a_false_timestamp_closes_no_phase(federation, monkeypatch):
    federation.start(rounds=1, hold="send update", work_seconds=600)
    federation.reach("send update")
    ledger, true_time = federation.ledger(HOSTILE), time.time_ns

    with monkeypatch.context() as patch:
        # Past the deadline, and within the quarter of an hour that peers allow.
        patch.setattr(time, "time_ns", lambda: true_time() + 700 * 10**9)
        ledger.submit("expire", {"step": 1})
        with pytest.raises(CallRefused, match="no majority says its deadline has passed"):
            ledger.submit("close", {"step": 1, "now": time.time_ns() // 10**9})
        patch.setattr(time, "time_ns", lambda: true_time() + 86_400 * 10**9)
        with pytest.raises(CredentialRefused, match="clock"):
            ledger.submit("close", {"step": 1, "now": time.time_ns() // 10**9})

    assert federation.view(HOSTILE)["expired"] == [HOSTILE]
    assert incidents(federation.finish()) == []


def test_a_reveal_that_does_not_match_is_set_aside(federation):
    federation.start(rounds=1, hold="send reveal")
    federation.reach("send reveal")
    secret = load_secret(read_document(federation.configs[HOSTILE], MemberConfig).secret_path)
    ballot = unseal(federation.view(HOSTILE)["commitment"], secret)
    act(federation, HOSTILE, "reveal", ballot | {"scores": dict.fromkeys(ballot["scores"], -1_000_000)})

    rounds = federation.finish()
    assert incidents(rounds) == [(HOSTILE, "reveal-mismatch")]
    assert rejections(rounds) == []
    assert "west: reveal-mismatch. Revealed scores other than" in federation.command("east", "status").stdout


def test_a_false_aggregate_is_outvoted(federation):
    federation.start(rounds=1, hold="send aggregate")
    federation.reach("send aggregate")
    address = publish(federation, HOSTILE, encode(some_weights(federation)))
    act(federation, HOSTILE, "aggregate", {"address": address, "change": 0})

    (round_,) = federation.finish()
    assert incidents([round_]) == [(HOSTILE, "false-aggregate")]
    assert [each["store"] for each in round_["model"]["addresses"]] == ["east", "north", "south"]


@pytest.mark.parametrize("kind", ["s3", "fastdfs"])
def test_bad_files_of_weights_are_rejected(federation, fastdfs, kind):
    """One in each round. Nobody is suspended, so that the same member can try them all."""
    stores = None if kind == "s3" else fastdfs.settings()
    federation.start(rounds=7, hold="send update", stores=stores, suspension_rounds=0)
    federation.reach("send update")
    weights = some_weights(federation)
    sound, name = encode(weights), next(iter(weights))
    files = [
        ("wrong-size", sound[:-100], sound),
        ("malformed", sound[:-100], None),
        ("wrong-size", sound + bytes(20_000_000), sound),
        ("wrong-size", sound + bytes(20_000_000), None),
        ("misshapen", encode(weights | {name: weights[name][1:]}), None),
        ("non-finite", encode(weights | {name: weights[name] * np.float32("nan")}), None),
        ("malformed", pickle.dumps(weights), None),
    ]
    for _, content, stated in files:
        federation.reach("send update")
        address = publish(federation, HOSTILE, content, stated)
        act(
            federation,
            HOSTILE,
            "update",
            {"address": address, "samples": 2, "norm": 1_000_000, "progress": 0},
        )
        federation.reach("see score")

    rounds = federation.finish()
    assert rejections(rounds) == [(HOSTILE, fault) for fault, _, _ in files]
    assert all([each["member"] for each in round_["accepted"]] == MEMBERS[:-1] for round_ in rounds)
