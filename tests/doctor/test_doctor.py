"""The checks that need no server. tests/e2e runs the doctor on Fabric and S3."""

from datetime import timedelta

import pytest
import yaml
from typer.testing import CliRunner

from fedkg.cli import app
from fedkg.consortium import access, keys
from fedkg.doctor.checks import Doctor
from fedkg.manifest.endpoints import FabricLedgerSettings
from tests.consortium.homes import make_home
from tests.servers.processes import free_port
from tests.setups import Members


@pytest.fixture
def members(tmp_path):
    return Members(tmp_path).play_until("train", 1)


def failures(config):
    found = [each for each in Doctor(config).check_all() if not each.sound]
    assert all(each.cure for each in found)
    return {each.subject: each.message for each in found}


def test_a_sound_member_passes(members):
    result = CliRunner().invoke(app, ["doctor", str(members.folder / "east.yaml")])
    assert result.exit_code == 0
    assert result.stdout.count("ok    store of") == 4
    assert "ok    graph: 5 links." in result.stdout


def test_every_failure_is_listed_with_its_cure(members):
    config = yaml.safe_load((path := members.folder / "east.yaml").read_text())
    del config["stores"]["west"]
    path.write_text(yaml.safe_dump(config))
    members.configs["east"].graph.write_text("a\tlikes\tb\nb\tlikes\tc\n")
    result = CliRunner().invoke(app, ["doctor", str(path)])
    assert "2 of these checks failed" in str(result.exception)
    assert "FAIL  store of west: it is not configured.\n      Cure: Both you and west" in result.stdout
    assert "FAIL  graph: None of its relations is in the terms." in result.stdout


def test_an_expiring_certificate_a_dead_peer_and_a_wrong_key_are_named(members, tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "LIFETIME", timedelta(days=3, hours=1))
    (tmp_path / "homes").mkdir()
    home = make_home(tmp_path / "homes", "east", f"127.0.0.1:{free_port() - 1}")
    (profile := tmp_path / "connection.json").write_text(access.connection_profile(home, home.settings.host))
    ledger = FabricLedgerSettings(kind="fabric", profile=profile, msp=home.keys["client"].folder)
    config = members.configs["east"].model_copy(update={"ledger": ledger})
    found = failures(config)
    assert found.keys() == {"identity certificate", "peer"}
    assert found["identity certificate"] == "3 days are left."

    home.keys["client"].key.write_bytes(home.keys["peer"].key.read_bytes())
    assert "no ECDSA key here fits" in failures(config)["identity"]
