from dataclasses import replace

import pytest

from fedkg.graph.core import Item
from fedkg.member.decide import Task
from fedkg.tasks.complete import MODEL_FILE, RECEIPT_FILE, REPORT_FILE, SUGGESTIONS_FILE
from tests.setups import ENTITY, Members

FILES = (MODEL_FILE, SUGGESTIONS_FILE, REPORT_FILE, RECEIPT_FILE)


@pytest.fixture
def runner(tmp_path):
    runner = Members(tmp_path).play_until("train", 2).runners["east"]
    complete(runner)
    return runner


def complete(runner):
    runner.perform(Task("complete", 0, 2, 1))
    return outputs(runner)


def outputs(runner):
    return {name: (runner.config.output / name).read_bytes() for name in FILES}


def test_outputs_are_private_and_a_rerun_leaves_them_alone(runner):
    before = [(runner.config.output / name).stat() for name in FILES]
    complete(runner)
    assert [(runner.config.output / name).stat().st_ino for name in FILES] == [each.st_ino for each in before]
    assert {each.st_mode & 0o777 for each in before} == {0o600}


@pytest.mark.parametrize(
    "change", [{"labels": {f"{ENTITY} 0": "Right angles"}}, {"items": {f"{ENTITY} 0": Item("Right angles")}}]
)
def test_a_rerun_notices_corrected_labels_and_items(runner, change):
    runner.graph = replace(runner.graph, **change)
    assert b"Right angles" in complete(runner)[REPORT_FILE]
    assert not list(runner.config.output.glob("*.1.*"))


@pytest.mark.parametrize("name", FILES)
def test_a_rerun_mends_a_damaged_output(runner, name):
    whole = outputs(runner)
    (runner.config.output / name).write_bytes(whole[name][:40])
    assert complete(runner) == whole


def test_a_failed_write_leaves_the_earlier_outputs_in_place(runner, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (runner.config.output / MODEL_FILE).write_text("another model")
    before = outputs(runner)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=MODEL_FILE):
        complete(runner)
    assert outputs(runner) == before
