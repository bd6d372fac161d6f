"""Charters and proposals, with Fabric's tools and no server. tests/e2e runs a consortium."""

import base64
import shutil
from functools import partialmethod
from pathlib import Path

import pytest
import yaml
from fabric_protos.common.configtx_pb2 import ConfigUpdate

from fedkg.consortium import bundle, changes, charter, configtx, steps
from fedkg.consortium.changes import Proposal
from fedkg.consortium.charter import Charter
from fedkg.consortium.home import Home
from fedkg.consortium.installation import installation_of
from fedkg.errors import InputError
from fedkg.manifest.document import read_document
from tests.consortium.homes import make_home


@pytest.fixture
def homes(tmp_path):
    return [make_home(tmp_path, name) for name in ("north", "south", "east", "west")]


@pytest.fixture
def assemble(tmp_path):
    def write(homes, name="charter.yaml"):
        steps.assemble([each.bundle for each in homes], tmp_path / name)
        return tmp_path / name

    return write


def test_assembling_again_in_any_order_keeps_the_charter(homes, assemble):
    first = assemble(homes).read_bytes()
    assert assemble(homes[::-1]).read_bytes() == first
    with pytest.raises(InputError, match="the charter of other founders"):
        assemble(homes[:3])
    assert steps.check_charter(homes[0], assemble(homes)).members == {
        each.member: each.bundle for each in homes
    }


def test_a_charter_does_not_depend_on_line_ends(homes, assemble, tmp_path, monkeypatch):
    path = assemble(homes)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    chart = shutil.copytree(bundle.CHART, tmp_path / "chart")
    msp = chart / "files/msp.yaml"
    msp.write_bytes(msp.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(bundle, "CHART", chart)
    monkeypatch.setattr(Path, "write_text", partialmethod(Path.write_text, newline="\r\n"))
    assert len(steps.check_charter(homes[0], path).members) == 4


def test_no_organisation_governs_its_own_entry(homes, assemble):
    config = charter.read_config(read_document(assemble(homes), Charter).genesis)
    entries = [each for section in config.channel_group.groups.values() for each in section.groups.values()]
    parts = [part for each in entries for part in (each, *each.values.values(), *each.policies.values())]
    assert len(entries) == 8
    assert {part.mod_policy for part in parts} == {"/Channel/Admins"}


def test_a_charter_with_weaker_rules_is_refused(homes, assemble, monkeypatch):
    honest = configtx._policies
    with monkeypatch.context() as patch:
        patch.setattr(configtx, "_policies", lambda **extra: honest(**extra | {"Admins": "ANY Admins"}))
        path = assemble(homes)
    with pytest.raises(InputError, match="Do not join it"):
        steps.check_charter(homes[0], path)


def test_a_charter_with_other_keys_in_our_name_is_refused(homes, assemble, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    path = assemble([make_home(tmp_path / "elsewhere", "north"), *homes[1:]])
    with pytest.raises(InputError, match="does not list north with the keys"):
        steps.check_charter(homes[0], path)


def test_a_member_joins_no_second_consortium(homes, assemble):
    homes[0].keep_charter(steps.check_charter(homes[0], assemble(homes)))
    with pytest.raises(InputError, match="has joined with another charter"):
        steps.check_charter(homes[0], assemble(homes[:2], "other.yaml"))


def test_a_proposal_must_do_just_what_it_says(homes, assemble):
    block = read_document(assemble(homes[:3]), Charter).latest
    admission = changes.checked(Proposal(action="admit", bundle=homes[3].bundle), block)
    assert changes.checked(admission, block) == admission
    written = ConfigUpdate.FromString(admission.update).write_set.groups
    assert "west" in written["Application"].groups
    assert "ConsensusType" in written["Orderer"].values

    removal = changes.checked(Proposal(action="remove", bundle=homes[0].bundle), block)
    for update in (removal.update, b"\xff"):
        with pytest.raises(InputError, match="does not do just what it says, admit west"):
            changes.checked(admission.model_copy(update={"update": update}), block)


def test_a_member_with_an_s3_server_of_its_own_runs_no_store(homes, assemble):
    folder = homes[0].folder
    settings = yaml.safe_load((folder / "institution.yaml").read_text())
    settings["stores"] = {"north": {"kind": "s3", "bucket": "north-weights", "profile": "cloud"}}
    (folder / "institution.yaml").write_text(yaml.safe_dump(settings))
    (folder / "keys/aws-credentials").write_text("[cloud]\n")
    home = Home(folder)
    home.keep_charter(steps.check_charter(home, assemble(homes)))

    release = installation_of(home)
    assert [release.values[part]["enabled"] for part in ("peer", "orderer", "store")] == [True, True, False]
    assert release.values["stores"]["north"]["bucket"] == "north-weights"
    (secret,) = (each for each in release.objects if each["metadata"]["name"] == "schools-stores")
    assert b"[cloud]" in base64.b64decode(secret["data"]["credentials"])
