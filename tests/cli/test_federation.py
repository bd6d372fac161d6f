from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from typer.testing import CliRunner

from fedkg.cli import app
from fedkg.errors import FedkgError, InputError
from fedkg.model.file import Model
from fedkg.model.interface import Comparison, RelationGain
from tests.doubles import QuickLearner
from tests.setups import Members


def fedkg(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def test_simulate_on_a_finished_folder_prints_the_final_table(finished_run, out):
    members, _, result = finished_run
    printed = fedkg("simulate", members, "--out", out, "--seed", 7, "--workers", 1)
    rounds = len(result.rounds)
    assert f"Converged after {rounds} rounds: {3 * rounds} updates accepted, 0 rejected." in printed
    assert "south east [old]" in printed and "北京中学" in printed


def test_status_says_who_is_awaited_and_why_an_update_was_rejected(tmp_path):
    members = Members(tmp_path).play_until("score")
    for path in tmp_path.glob("stores/west/updates/*"):
        path.unlink()
    members.play_until("train", 2).turn("east")
    printed = fedkg("status", tmp_path / "north.yaml")
    assert "Round 2: waiting for north, south, west to train, until" in printed
    assert (
        "west: unavailable. The file could not be fetched from its owner's store (found by 3 of 3" in printed
    )


def test_pull_writes_the_verified_model_of_any_round(out, tmp_path):
    target = tmp_path / "global.safetensors"
    assert "round 2" in fedkg("model", "pull", out, "--round", 2, "--out", target)
    stored = safetensors.numpy.load_file(next(out.glob("_shared/stores/north/models/2-*")))
    np.testing.assert_equal(dict(Model.load(target).weights), stored)
    with pytest.raises(InputError, match="exists already"):
        fedkg("model", "pull", out, "--out", target)


def test_pull_writes_nothing_that_it_cannot_verify(out, tmp_path):
    for path in out.glob("_shared/stores/*/models/1-*"):
        path.write_bytes(path.read_bytes()[:-1] + b"\0")
    with pytest.raises(FedkgError, match="SHA-256 is not the one on the ledger"):
        fedkg("model", "pull", out, "--round", 1, "--out", tmp_path / "model")
    with pytest.raises(InputError, match="--round 99"):
        fedkg("model", "pull", out, "--round", 99, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_audit_passes_with_a_warning_unless_strict(out):
    assert fedkg("audit", out, "--strict").startswith("The audit passed.")
    next(out.glob("_shared/stores/north/models/1-*")).unlink()
    assert fedkg("audit", out).startswith("The audit passed, with warnings.")
    with pytest.raises(FedkgError, match="--strict"):
        fedkg("audit", out, "--strict")


def test_a_folder_without_a_ledger_is_refused_and_none_is_made(tmp_path):
    with pytest.raises(InputError, match="no ledger here"):
        fedkg("status", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_members_status_says_whether_joining_was_worth_it(tmp_path, monkeypatch):
    gain, complete = RelationGain(None, 40, 0.3, 0.5, 0.1, 0.3, "better"), QuickLearner.complete
    comparison = Comparison((gain,), "joined", learnt=True)
    monkeypatch.setattr(
        QuickLearner, "complete", lambda *arguments: replace(complete(*arguments), comparison=comparison)
    )
    members = Members(tmp_path, maxRounds=1).play_until("finished")
    assert "worth it" not in fedkg("status", tmp_path / "north.yaml")
    members.turn("north")
    printed = fedkg("status", tmp_path / "north.yaml")
    assert "All relations: better. MRR 0.30 alone and 0.50 joined, on 40 held-out links" in printed
