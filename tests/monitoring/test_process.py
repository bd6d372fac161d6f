import json
import logging
import socket
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fedkg.errors import InputError
from fedkg.ledger.reading import read_view
from fedkg.manifest.endpoints import FabricLedgerSettings, S3StoreSettings
from fedkg.monitoring.certificates import Certificates
from fedkg.monitoring.jobs import JobMetrics
from fedkg.monitoring.logs import JsonFormatter
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner
from fedkg.store.interface import StoreUnreachable
from tests.doubles import QuickLearner
from tests.monitoring.scraping import scrape
from tests.setups import Members


@pytest.fixture
def members(tmp_path):
    return Members(tmp_path)


@pytest.fixture
def monitor(members):
    return Monitor("schools", members.configs["north"])


def test_tasks_and_calls_are_timed(members, monitor):
    monitor.exporter.register(monitor.work)
    members.runners["north"] = MeasuredRunner(monitor, QuickLearner)
    members.play_until("train", 2)
    tasks = scrape(monitor.exporter, "task_duration_seconds_count")
    assert tasks == {"train": 1, "score": 1, "aggregate": 1, "complete": 0}
    # Its update, its copies of three others, and the model.
    assert scrape(monitor.exporter, "store_request_duration_seconds_count")["put"] == 5
    sent = sum(entry.call.sender == "north" for entry in members.ledger.history())
    assert scrape(monitor.exporter, "ledger_request_duration_seconds_count")["submit"] == sent


def test_a_failure_is_counted_and_passed_on(members, monitor):
    monitor.exporter.register(monitor.work)
    members.play_until("train")
    members.runners["north"] = MeasuredRunner(monitor, QuickLearner)
    (members.folder / "stores").write_text("a file, where the folder should be")
    with pytest.raises(StoreUnreachable):
        members.turn("north")
    assert scrape(monitor.exporter, "store_errors_total")["unreachable"] == 1
    assert scrape(monitor.exporter, "task_failures_total")["train"] == 1


def test_a_port_in_use_is_named(monitor):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match="another address or port"),
    ):
        monitor.exporter.serve(*taken.getsockname())


def test_the_operator_reports_for_its_jobs(monitor):
    jobs = JobMetrics(monitor)
    failing = {"type": "JobHealthy", "status": "False", "reason": "OutOfMemory"}
    for _ in range(2):
        jobs.observe({"phase": "Blocked", "conditions": [failing]})
    assert scrape(monitor.exporter, "job_failing") == {"OutOfMemory": 1}

    completed = {"type": "Completed", "status": "True", "reason": "Completed"}
    results = {"linkMrrAlone": 0.4, "linkMrrJoined": 0.5}
    jobs.observe({"phase": "Completed", "conditions": [completed], "results": results})
    assert scrape(monitor.exporter, "job_failing") == {}
    assert scrape(monitor.exporter, "job_outcomes_total") == {"OutOfMemory": 1, "Completed": 1}
    assert scrape(monitor.exporter, "validation_link_mrr_ratio") == {"alone": 0.4, "joined": 0.5}
    assert scrape(monitor.exporter, "paused") == {"": 0}

    jobs.observe({"phase": "Idle"})
    assert scrape(monitor.exporter, "paused") == {"": 1}
    assert scrape(monitor.exporter, "validation_link_mrr_ratio") == {}


def test_a_log_line_has_its_context_and_only_that(members, monitor):
    members.play_until("score")
    read_view(monitor.connect())
    record = logging.makeLogRecord(
        {"msg": 'two\n"%s"', "args": ("lines",), "levelname": "INFO", "token": "hidden"}
    )
    line = JsonFormatter("schools", "north", monitor.clock).format(record)
    wanted = {
        "federation": "schools",
        "member": "north",
        "round": 1,
        "phase": "score",
        "message": 'two\n"lines"',
    }
    assert json.loads(line).items() >= wanted.items()
    assert "\n" not in line
    assert "hidden" not in line


def expiring(*years):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2000, 1, 1))
    signed = (builder.not_valid_after(datetime(year, 1, 1)).sign(key, hashes.SHA256()) for year in years)
    return "".join(each.public_bytes(serialization.Encoding.PEM).decode() for each in signed)


def test_certificates_show_when_they_stop_working(monitor, tmp_path):
    (tmp_path / "signcerts").mkdir()
    (tmp_path / "signcerts/cert.pem").write_text(expiring(2031))
    (tmp_path / "chain.pem").write_text(expiring(2033, 2032))
    (tmp_path / "damaged.pem").write_text("not PEM")
    peer = {"url": "grpcs://127.0.0.1:7051", "tlsCACerts": {"pem": expiring(2001, 2034)}}
    profile = {"organizations": {"north": {"mspid": "north", "peers": ["peer"]}}, "peers": {"peer": peer}}
    (tmp_path / "profile.yaml").write_text(json.dumps(profile))
    ledger = FabricLedgerSettings(kind="fabric", profile=tmp_path / "profile.yaml", msp=tmp_path)
    stores = {
        name: S3StoreSettings(kind="s3", bucket=name, ca=tmp_path / f"{name}.pem")
        for name in ("damaged", "absent")
    }
    certificates = Certificates(
        monitor.config.model_copy(update={"ledger": ledger, "stores": stores}), tmp_path / "chain.pem"
    )
    monitor.exporter.register(certificates)

    def years():
        certificates.refresh()
        expiries = scrape(monitor.exporter, "certificate_expiry_timestamp_seconds")
        return {use: datetime.fromtimestamp(expiry, UTC).year for use, expiry in expiries.items()}

    assert years() == {"identity": 2031, "chaincode": 2032, "peer-authority": 2034}
    (tmp_path / "signcerts/cert.pem").write_text(expiring(2035))
    assert years()["identity"] == 2035
