"""Copies of a ledger: whole, cut off, and on a medium that cannot be written."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from fedkg.errors import FedkgError
from fedkg.ledger.embedded import EmbeddedLedger
from tests.cli.test_federation import fedkg
from tests.setups import Members

NOBODY = 65534


def copy_ledger(source, folder, *suffixes):
    """With a config file that points at it, and at the stores in `source`."""
    folder.mkdir()
    for name in ("north.yaml", *(f"ledger.sqlite{suffix}" for suffix in ("", *suffixes))):
        shutil.copy(source / name, folder)
    (folder / "stores").symlink_to(source / "stores")
    return folder / "north.yaml"


@contextmanager
def unable_to_write(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # Permissions do not bind root.
    try:
        yield
    finally:
        os.seteuid(user)


def test_an_empty_ledger_fails(tmp_path):
    Members(tmp_path)
    with pytest.raises(FedkgError, match="holds no federation"):
        fedkg("audit", tmp_path / "north.yaml", "--strict")


def test_a_ledger_that_stops_short_fails_when_strict_and_always_once_the_stores_show_it(tmp_path):
    members = Members(tmp_path).play_until("train", 2)
    early = copy_ledger(tmp_path, tmp_path / "early", "-wal")
    assert fedkg("audit", early).startswith("The audit passed.")
    with pytest.raises(FedkgError, match="ends in round 2: it is still running, or this copy is cut off"):
        fedkg("audit", early, "--strict")
    members.play_until("train", 4)
    with pytest.raises(FedkgError, match=r"later models lie in the store of east, north.*It is cut off"):
        fedkg("audit", early)


def test_one_member_cannot_make_a_ledger_look_cut_off(out):
    (out / "_shared/stores/north/models/999-planted.safetensors").touch()
    assert fedkg("audit", out).startswith("The audit passed, with warnings.")


def test_the_file_of_a_finished_run_is_whole_without_its_log(tmp_path):
    members = Members(tmp_path, maxRounds=2).play_until("finished", 2)
    copy = copy_ledger(tmp_path, tmp_path / "copy")
    assert f"Replayed {len(list(members.ledger.history()))} transactions: 2 rounds" in fedkg("audit", copy)


@pytest.mark.parametrize("suffixes", [(), ("-wal",), ("-wal", "-shm")])
def test_an_archive_that_cannot_be_written_is_read(tmp_path, suffixes):
    members = Members(tmp_path, maxRounds=1).play_until("finished")
    EmbeddedLedger(tmp_path / "ledger.sqlite", "north").submit(
        "approve", {"terms": members.terms | {"members": ["north", "west"]}}
    )
    with tempfile.TemporaryDirectory() as archive, tempfile.TemporaryDirectory() as desk:
        archive, desk = Path(archive), Path(desk)
        desk.chmod(0o777)
        shutil.copytree(tmp_path / "stores", archive / "stores")
        for name in ("north.yaml", *(f"ledger.sqlite{suffix}" for suffix in ("", *suffixes))):
            shutil.copy(tmp_path / name, archive)

        def read(config, model):
            fedkg("model", "pull", config, "--out", model)
            return fedkg("audit", config, "--strict"), fedkg("status", config), model.read_bytes()

        audit, _, model = read(tmp_path / "north.yaml", desk / "first")
        with unable_to_write(archive):
            found = read(archive / "north.yaml", desk / "second")
    assert found[1].startswith("Stopped at the round limit") and len(found[2]) == len(model)
    # The last approval lies in the log alone.
    assert (found[0] == audit) == bool(suffixes)
