"""Four `fedkg member run` processes with the real model, and the commands around them."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from fedkg.graph.read import read_graph
from fedkg.ledger.embedded import EmbeddedLedger
from fedkg.ledger.reading import read_rounds, read_view
from fedkg.store.interface import NotStored
from tests.fabric.federation import MEMBERS

EXAMPLE = Path(__file__).parents[2] / "examples/schools"


@pytest.fixture
def graphs(request):
    folder = request.config.getoption("--members") or EXAMPLE
    files = sorted(folder.absolute().glob("*.[ct]sv"))[: len(MEMBERS)]
    return dict(zip(MEMBERS, files, strict=True))


@pytest.mark.parametrize("kind", ["s3", "fastdfs"])
def test_members_converge_on_one_model_and_the_audit_passes(federation, fastdfs, graphs, kind):
    relations = sorted({relation for path in graphs.values() for relation in read_graph(path).relations})
    spec = {"relations": [{"name": name} for name in relations]}
    federation.configure(spec, graphs, None if kind == "s3" else fastdfs.settings())
    for member, config in federation.configs.items():
        federation.processes.start_module(member, "fedkg", ["member", "run", config])
    federation.wait_for_exit()

    status = federation.command("east", "status").stdout
    assert status.startswith("Converged in round")
    models, audits = set(), set()
    for member in MEMBERS:
        assert (federation.folder / member / "output/suggestions.csv").read_text().count("\n") > 1
        pulled = federation.folder / member / "global.safetensors"
        assert federation.command(member, "model", "pull", "--out", pulled).returncode == 0
        models.add(pulled.read_bytes())
        audited = federation.command(member, "audit", "--strict")
        assert audited.returncode == 0, audited.stderr
        audits.add(audited.stdout)
    assert len(models) == len(audits) == 1
    print(status.splitlines()[0], *audits, sep="\n")


def test_the_same_transactions_give_an_embedded_ledger_the_same_state(federation):
    federation.start(rounds=3)
    federation.finish()
    fabric, path = federation.ledger("east"), federation.folder / "embedded.db"
    for entry in fabric.history():
        with closing(EmbeddedLedger(path, entry.call.sender)) as sender:
            sender.submit(entry.call.operation, json.loads(entry.call.arguments), entry.call.request_id)

    with closing(EmbeddedLedger(path, "east")) as embedded:
        assert list(embedded.history()) == list(fabric.history())
        assert read_view(embedded) == read_view(fabric)
        assert read_rounds(embedded) == read_rounds(fabric)


def test_the_audit_catches_one_changed_byte_in_a_stored_model(federation):
    federation.start(rounds=2)
    address = federation.finish()[0]["model"]["addresses"][1]
    store = federation.stores(address["store"])[address["store"]]
    content = bytearray(store.get(address["key"], address["size"]))
    content[-1] ^= 1
    store.put(address["key"], bytes(content))

    audited = federation.command("west", "audit")
    assert audited.returncode == 1
    assert "round 1: the global model was changed" in audited.stderr


@pytest.mark.parametrize("kind", ["s3", "fastdfs"])
def test_old_updates_are_pruned_and_global_models_stay(federation, fastdfs, kind):
    federation.start(rounds=4, stores=None if kind == "s3" else fastdfs.settings(), retain_rounds=2)
    rounds = federation.finish()

    def is_stored(address):
        try:
            return bool(federation.stores("east")[address["store"]].get(address["key"], address["size"]))
        except NotStored:
            return False

    updates = [[address for each in round_["accepted"] for address in each["addresses"]] for round_ in rounds]
    assert [set(map(is_stored, each)) for each in updates] == [{False}, {False}, {True}, {True}]
    assert all(is_stored(address) for round_ in rounds for address in round_["model"]["addresses"])
