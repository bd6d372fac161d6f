"""Prometheus has scraped the whole run on the cluster, and the dashboard agrees with the ledger."""

import json
import time

import pytest
from cryptography import x509

from fedkg.ledger.reading import read_rounds
from tests.e2e.dashboard import Dashboard, by_the_ledger
from tests.e2e.prometheus import assert_promtool_passes, fetch
from tests.e2e.schools import MEMBERS, NAME, NEWCOMER


# Both operators were killed, and the second member's peer too.
@pytest.fixture(params=[0, 1], ids=["upgraded", "killed"])
def release(schools, request):
    return schools[request.param]


@pytest.fixture
def dashboard(prometheus, release):
    return Dashboard(prometheus, NAME, release.namespace)


def test_the_panels_agree_with_the_ledger_and_the_completion_job(schools, release, dashboard):
    results = release.wait_for_phase("Completed")["results"]
    dashboard.assert_shows(
        lambda: (
            by_the_ledger(schools.ledger)
            | {
                "Is it running?": {"answer": "Finished"},
                "Are we better off than alone?": {"gain": results["linkMrrJoined"] - results["linkMrrAlone"]},
            }
        )
    )
    assert dashboard.shown("Job outcomes")["Completed"] == 1
    changes = {round_["model"]["change"] / 1e6 for round_ in read_rounds(schools.ledger) if round_["model"]}
    assert set(dashboard.history("Weight change")["change"]) <= changes


def test_every_panel_has_data(dashboard):
    assert dashboard.panels_lacking_data() == set()
    assert dashboard.history("Stores").keys() == {*MEMBERS, NEWCOMER}
    assert dashboard.history("Our validation link MRR").keys() == {"shared", "joined", "alone"}
    dashboard.assert_timings_are_sound()


def test_the_certificates_are_the_members_own(release, dashboard):
    keys = release.home.keys
    files = {"identity": keys["client"].certificate, "chaincode": keys["chaincode-tls"].certificate}
    days = dashboard.shown("Days until a certificate expires")
    for use, path in files.items():
        expiry = x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc.timestamp()
        assert days[use] == pytest.approx((expiry - time.time()) / 86400, abs=0.01)
    assert "peer-authority" in days


def test_promtool_passes_the_operators_metrics(schools):
    (pod,) = schools[0].pods("operator")
    assert_promtool_passes(fetch(f"http://{pod['status']['podIP']}:9090/metrics"))


def test_the_operators_log_is_structured(schools):
    lines = schools[0].kubectl("logs", f"deploy/{NAME}-operator").splitlines()
    records = [json.loads(line) for line in lines if line.startswith("{")]
    assert {(each["federation"], each["member"]) for each in records} == {(NAME, schools[0].namespace)}
    assert records[-1]["round"] == schools.head()["round"]
