"""Prometheus watches four `fedkg member run` processes through a stall and to the end. Needs no node."""

import json
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml

from fedkg.ledger.embedded import EmbeddedLedger
from fedkg.ledger.reading import read_head, read_rounds
from fedkg.tasks.complete import read_receipt
from tests.e2e.dashboard import Dashboard, by_the_ledger
from tests.e2e.prometheus import Prometheus, assert_promtool_passes, fetch
from tests.servers.processes import Processes, free_port, run, wait_until
from tests.setups import ENTITY, NAMES, write_configs

US, POISONER, FAILING = "north", "west", ("east", "south")
DEADLINE = 15
KEYS = {"AWS_ACCESS_KEY_ID": "key-of-the-test", "AWS_SECRET_ACCESS_KEY": "secret-of-the-test"}


def add_dead_store(config, folder):
    """Nothing listens at its address, and the certificate of its authority has five days left."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", folder / "ca.key"]
    run("openssl", "req", "-x509", *key, "-days", 5, "-subj", "/CN=former", "-out", folder / "ca.pem")
    store = {"kind": "s3", "endpoint": f"https://127.0.0.1:{free_port()}", "bucket": "former", "ca": "ca.pem"}
    document = yaml.safe_load(config.read_text())
    document["stores"]["former"] = store
    config.write_text(yaml.safe_dump(document))


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stall")
    configs = write_configs(folder, NAMES, workSeconds=DEADLINE, revealSeconds=DEADLINE)
    with (folder / "federation.yaml").open("a") as manifest:
        manifest.write("metadata: {name: schools}\n")
    add_dead_store(configs[US], folder)
    ports = {name: free_port() for name in NAMES}
    with Processes(folder) as processes, closing(EmbeddedLedger(folder / "ledger.sqlite", US)) as ledger:
        targets = [f"127.0.0.1:{port}" for port in ports.values()]
        prometheus = Prometheus(processes, {"static_configs": [{"targets": targets}]}, interval=1)
        wait_until(lambda: prometheus.query("up"), "the first scrape")
        for name in NAMES:
            arguments = ["member", "run", configs[name], "--metrics-port", ports[name], "--json-logs"]
            environment = KEYS | {"OMP_NUM_THREADS": 1} | ({"POISON": 1} if name == POISONER else {})
            processes.start_module(name, "tests.e2e.quick_fedkg", arguments, environment)
        wait_until(lambda: read_head(ledger)["round"] >= 5, "the fifth round")
        for name in FAILING:
            processes.kill(name)
        yield SimpleNamespace(
            folder=folder,
            processes=processes,
            ledger=ledger,
            prometheus=prometheus,
            dashboard=Dashboard(prometheus, "schools", US),
            scrape=lambda: fetch(f"http://127.0.0.1:{ports[US]}/metrics"),
        )


def test_the_dashboard_shows_the_stall(stalled):
    stores = dict.fromkeys(NAMES, "answers") | {"former": "unreachable"}
    stalled.dashboard.assert_shows(
        lambda: (
            by_the_ledger(stalled.ledger)
            | {
                "Is it running?": {"answer": "Stalled"},
                "Is anyone misbehaving?": {POISONER: 1},
                "Stores": stores,
            }
        )
    )
    left = read_head(stalled.ledger)["opened_at"] + DEADLINE - time.time()
    assert stalled.dashboard.shown("Time to the deadline") == {"left": pytest.approx(left, abs=10)}
    assert stalled.dashboard.shown("Days until a certificate expires") == {
        "store-authority": pytest.approx(5, abs=0.1)
    }


def test_promtool_passes_the_metrics(stalled):
    assert_promtool_passes(stalled.scrape())


def test_the_poisoner_and_the_certificate_fire_their_alerts(stalled):
    ours, theirs = (stalled.prometheus.firing(name) for name in (US, POISONER))
    assert {"FedkgTrustCollapsed", "FedkgCertificateExpiring"} <= ours
    assert "FedkgOwnUpdatesRejected" in theirs - ours


def test_the_figures_are_right_again_after_a_restart(stalled):
    """Not of our own process, whose alert is under way."""
    dashboard = Dashboard(stalled.prometheus, "schools", POISONER)
    stalled.processes.kill(POISONER)
    dashboard.assert_shows(lambda: {"Is it running?": {"answer": "Not reporting"}})
    stalled.processes.restart(POISONER)
    dashboard.assert_shows(lambda: by_the_ledger(stalled.ledger) | {"Is it running?": {"answer": "Stalled"}})


def test_a_real_stall_fires_the_alert(stalled):
    wait_until(lambda: "FedkgRoundStalled" in stalled.prometheus.firing(US), "the alert", pause=1)
    assert stalled.prometheus.query(f'ALERTS{{alertname="FedkgQuorumLost", member="{US}"}}')
    assert not stalled.prometheus.query_run(
        'ALERTS{alertname="FedkgRoundStalled", alertstate="firing"} and on (member) fedkg_round < 5'
    )


def test_the_alert_clears_and_the_last_figures_outlive_the_processes(stalled):
    held = read_head(stalled.ledger)["round"]
    for name in FAILING:
        stalled.processes.restart(name)
    assert [stalled.processes[name].wait(300) for name in NAMES] == [0] * len(NAMES)
    cleared = (
        f'fedkg_round{{member="{US}"}} > {held} unless on (member) ALERTS{{alertname="FedkgRoundStalled"}}'
    )
    assert stalled.prometheus.query_run(cleared)
    assert {"Yes", "Stalled"} <= set(stalled.dashboard.history("Is it running?")["answer"])

    receipt = read_receipt(stalled.folder / US)
    gain = receipt.joined.link_mrr - receipt.alone.link_mrr
    stalled.dashboard.assert_shows(
        lambda: (
            by_the_ledger(stalled.ledger)
            | {"Is it running?": {"answer": "Finished"}, "Are we better off than alone?": {"gain": gain}}
        )
    )
    changes = {round_["model"]["change"] / 1e6 for round_ in read_rounds(stalled.ledger) if round_["model"]}
    seen = set(stalled.dashboard.history("Weight change")["change"])
    assert len(seen) > 2
    assert seen <= changes
    assert stalled.dashboard.panels_lacking_data() == {"Job outcomes"}
    stalled.dashboard.assert_timings_are_sound()


def test_logs_carry_their_context_and_nothing_private(stalled):
    text = stalled.processes.log(US).read_text()
    *lines, farewell = text.splitlines()
    records = [json.loads(line) for line in lines]
    assert farewell.startswith("The model, the suggestions and the report")
    assert {(each["federation"], each["member"]) for each in records} == {("schools", US)}
    assert {each["round"] for each in records} >= set(range(1, read_head(stalled.ledger)["round"] + 1))

    secret = (stalled.folder / US / "private/secret").read_bytes()
    published = text + str(stalled.prometheus.query_run('group without () ({__name__=~"fedkg_.+"})'))
    assert [word for word in (ENTITY, secret.hex(), *KEYS.values()) if word in published] == []
