"""What users stored must open in every later release. Never write these samples again: add new ones."""

import json
import shutil
from pathlib import Path

import pytest

from fedkg import api
from fedkg.tasks.complete import read_receipt
from tests.audit.test_audit import audit_folder

pytestmark = pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("format-*")), ids=lambda p: p.name
)


def test_a_ledger_replays_and_its_models_follow_from_its_updates(sample, tmp_path):
    result = audit_folder(shutil.copytree(sample, tmp_path / "out"))
    assert (result.rounds, result.recomputed, result.warnings) == (2, 2, [])


def test_a_model_gives_the_answers_that_it_gave(sample):
    expected = json.loads((sample / "answers.json").read_text())
    completer = api.Completer(
        api.read_graph(sample / "north.tsv"), api.Model.load(sample / "model.safetensors")
    )
    answers = completer.predict(*expected[0][:2], None, len(expected))
    assert [[*each.triple, pytest.approx(each.score, abs=1e-4)] for each in answers] == expected


def test_a_receipt_is_read(sample):
    assert read_receipt(sample).round == 2
