"""Four `fedkg member run` processes with the real model, and the commands around them."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fedkg.graph.read import read_graph
from fedkg.ledger.embedded import EmbeddedLedger
from fedkg.ledger.reading import read_rounds, read_view
from fedkg.store.interface import NotStored
from tests.fabric.federation import MEMBERS

EXAMPLE = Path(__file__).parents[2] / "examples/schools"
SMALL_MODEL = {"width": 16, "contextHops": 1, "pathLength": 2, "localEpochs": 1}


def pytest_generate_tests(metafunc):
    """The real model is slow, so by default one run of a small one has stores of both kinds."""
    if "on_fastdfs" in metafunc.fixturenames:
        runs = (
            {"s3": [], "fastdfs": MEMBERS}
            if metafunc.config.getoption("--members")
            else {"mixed": MEMBERS[:2]}
        )
        metafunc.parametrize("on_fastdfs", runs.values(), ids=runs)


def test_members_converge_on_one_model_and_the_audit_passes(federation, fastdfs, on_fastdfs, pytestconfig):
    folder = pytestconfig.getoption("--members")
    files = sorted((folder or EXAMPLE).absolute().glob("*.[ct]sv"))[: len(MEMBERS)]
    relations = sorted({relation for path in files for relation in read_graph(path).relations})
    spec = {"relations": [{"name": name} for name in relations], "model": {} if folder else SMALL_MODEL}
    stores = {member: fastdfs.settings()[member] for member in on_fastdfs}
    federation.configure(spec, dict(zip(MEMBERS, files, strict=True)), stores)
    for member, config in federation.configs.items():
        federation.processes.start_module(member, "fedkg", ["member", "run", config])
    federation.wait_for_exit()

    status = federation.command("east", "status").stdout
    assert status.startswith("Converged in round")

    def pull_and_audit(member):
        assert (federation.folder / member / "output/suggestions.csv").read_text().count("\n") > 1
        pulled = federation.folder / member / "global.safetensors"
        assert federation.command(member, "model", "pull", "--out", pulled).returncode == 0
        audited = federation.command(member, "audit", "--strict")
        assert audited.returncode == 0, audited.stderr
        return pulled.read_bytes(), audited.stdout

    with ThreadPoolExecutor() as pool:
        ((_, audit),) = set(pool.map(pull_and_audit, MEMBERS))
    print(status.splitlines()[0], audit, sep="\n")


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

    audited = federation.command("west", "audit", "--strict")
    assert audited.returncode == 1
    assert "round 1: a copy of the global model is changed" in audited.stderr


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
