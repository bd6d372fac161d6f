"""Members on an embedded ledger and folder stores, with real files of weights."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fedkg.audit.run import audit
from fedkg.errors import InputError
from fedkg.ledger.reading import read_round, read_rounds, read_view
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
from fedkg.member.decide import STAND_IN_SECONDS, Send, Task, Timing, Wait
from fedkg.member.loop import run_member
from fedkg.member.runner import Runner
from fedkg.model.interface import Judgement, Update
from fedkg.model.vectors import flatten
from fedkg.store.weights import Unusable, WeightStores
from fedkg.tasks.averaging import distance
from tests.chaincode.rules.driver import codes
from tests.doubles import QuickLearner
from tests.setups import NAMES, Members, write_configs, write_manifest

LATE = Timing(waited=1e9, idle=1e9)


def test_members_running_side_by_side_agree_on_one_model(tmp_path):
    configs = [
        read_document(path, MemberConfig) for path in write_configs(tmp_path, NAMES, maxRounds=3).values()
    ]
    with ThreadPoolExecutor(len(NAMES)) as pool:
        list(pool.map(lambda config: run_member(config, QuickLearner), configs))
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in NAMES}) == 1
    runner = Runner(configs[0])
    result = audit(runner.ledger, runner.stores)
    assert (result.recomputed, result.warnings) == (3, [])


def test_a_restart_before_every_turn_loses_nothing(tmp_path):
    members = Members(tmp_path, maxRounds=1)
    members.play_until("finished", before_turn=members.restart)
    round_ = read_round(members.ledger, 1)
    assert (len(round_["accepted"]), round_["incidents"]) == (4, [])


def test_a_task_that_is_done_or_overtaken_does_nothing(tmp_path):
    members = Members(tmp_path).play_until("train")
    task = members.turn("north")
    written = len(list(members.ledger.history()))
    members.restart()
    members.runners["north"].perform(task)
    assert len(list(members.ledger.history())) == written
    members.play_until("score").runners["north"].perform(task)
    assert read_view(members.ledger)["acted"] == []


def test_others_wait_then_state_the_deadline_then_stand_in_to_close(tmp_path):
    members = Members(tmp_path).play_until("train")
    for name in NAMES[1:]:
        members.turn(name)
    wait = members.action("north", Timing(waited=1000))
    assert wait.seconds == 800 and "waiting for east to train, until 1970-01-01 00:30:00 UTC" in wait.reason

    for name in ("north", "south"):
        assert members.turn(name, LATE).operation == "expire"
    assert "a quorum needs 1 more of east, west" in members.action("north", LATE).reason
    members.turn("west", LATE)
    assert isinstance(members.action("north", Timing(idle=STAND_IN_SECONDS / 2)), Wait)
    assert members.turn("north", Timing(idle=STAND_IN_SECONDS)).operation == "close"

    assert members.turn("east").operation == "rejoin"
    members.play_until("train", 2)
    assert codes(read_round(members.ledger, 1)) == {"east": "missed-deadline"}
    assert "east" in read_round(members.ledger, 2)["trainers"]


def test_a_member_that_lost_its_secret_waits_instead_of_revealing(tmp_path):
    members = Members(tmp_path).play_until("reveal")
    members.configs["north"].secret_path.unlink()
    members.restart()
    assert isinstance(members.action("north"), Wait)
    assert members.action("south").operation == "reveal"


@pytest.mark.parametrize("withdraw", [lambda file: file.unlink(), lambda file: file.write_bytes(b"other")])
def test_an_owner_that_withdraws_its_accepted_file_blocks_nothing(tmp_path, withdraw):
    members = Members(tmp_path, maxRounds=4).play_until("aggregate")
    withdraw(members.file(read_round(members.ledger, 1)["accepted"][1]["addresses"][0]))
    members.restart()
    members.play_until("finished", 4)
    result = audit(members.ledger, members.stores)
    assert result.recomputed == 4
    assert [warning.split(": ")[:2] for warning in result.warnings] == [["round 1", "the update of north"]]


def test_a_round_whose_update_is_lost_everywhere_is_abandoned_and_the_next_goes_on(tmp_path):
    members = Members(tmp_path, maxRounds=2).play_until("aggregate")
    for address in read_round(members.ledger, 1)["accepted"][0]["addresses"]:
        members.file(address).unlink()
    members.restart()
    with pytest.raises(Unusable, match="none of 4 copies"):
        members.turn("north")
    while read_view(members.ledger)["head"]["round"] == 1:
        for name in NAMES:
            if (
                isinstance(members.action(name, LATE), Send)
                and read_view(members.ledger)["head"]["round"] == 1
            ):
                members.turn(name, LATE)
    members.play_until("finished", 2)
    assert [each["outcome"] for each in read_rounds(members.ledger)] == ["abandoned", "aggregated"]


def test_a_pickle_is_rejected_with_the_reason_on_record(tmp_path):
    members = Members(tmp_path).play_until("train")
    address = WeightStores(members.stores, "west", members.terms).publish("updates", 1, pickle.dumps([1]))
    members.runners["west"].ledger.submit(
        "update", {"step": 1, "content": {"address": address, "samples": 1, "norm": 1, "progress": 0}}
    )
    members.play_until("train", 2)
    verdicts = codes(read_round(members.ledger, 1), "verdicts")
    assert verdicts == {"east": "passed", "north": "passed", "south": "passed", "west": "malformed"}


@pytest.mark.parametrize("factor", [0, 2])
def test_honest_weights_with_a_false_norm_are_rejected_and_set_no_limit(tmp_path, factor):
    members = Members(tmp_path, enoughUpdates=2).play_until("train")
    for name in NAMES[:2]:
        ledger = members.runners[name].ledger

        def misstate(operation, arguments, submit=ledger.submit):
            if operation == "update":
                arguments["content"]["norm"] *= factor
            submit(operation, arguments)

        ledger.submit = misstate
    round_ = read_round(members.play_until("train", 2).ledger, 1)
    assert list(codes(round_, "verdicts").values()) == ["false-norm"] * 2 + ["passed"] * 2
    assert round_["plan"]["max_norm"] == min(round_["stated_norms"][name] for name in NAMES[2:]) * 3 // 2


def test_the_aggregate_is_the_base_plus_the_rate_times_the_step_and_the_momentum(tmp_path):
    rules = {"serverRate": 1.5, "serverMomentum": 0.25, "minProgress": 1, "patience": 0, "rateDecay": 0.5}
    members = Members(tmp_path, **rules).play_until("train", 4)
    stores, round_ = WeightStores(members.stores, "east", members.terms), read_round(members.ledger, 3)
    first, base, model = (
        flatten(stores.global_weights(each["model"])) for each in read_rounds(members.ledger)[:3]
    )
    updates = [flatten(stores.read_any(each["addresses"])[1]) for each in round_["accepted"]]
    steps, shares = np.array(updates) - base, [round_["plan"]["shares"][name] for name in NAMES]
    step = np.average(steps, axis=0, weights=shares)
    step *= np.average(np.linalg.norm(steps, axis=1), weights=shares) / np.linalg.norm(step)
    np.testing.assert_allclose(model, base + 0.25 * (1.5 * step + 0.25 * (base - first)), atol=1e-6)

    learner = members.runners["east"].learner(members.terms)
    fall = learner.loss(stores.global_weights(None)) - learner.loss(stores.global_weights(round_["base"]))
    assert round_["optimiser"]["reports"]["east"] == round(fall * 1e6) > 0


def test_training_that_diverges_is_rejected_with_the_reason_on_record(tmp_path):
    members = Members(tmp_path)
    members.runners["west"].learner(members.terms).train = lambda weights, *_: Update(
        {name: np.full_like(array, np.nan) for name, array in weights.items()}, 1
    )
    assert codes(read_round(members.play_until("train", 2).ledger, 1), "verdicts")["west"] == "non-finite"


def test_a_huge_update_that_the_committee_passes_moves_the_model_no_further_than_the_limit(tmp_path):
    members = Members(tmp_path)
    for runner in members.runners.values():
        runner.learner(members.terms).score = lambda weights, updates: dict.fromkeys(updates, Judgement(1.0))
    members.runners["west"].learner(members.terms).train = lambda weights, *_: Update(
        {name: array + np.float32(1000) for name, array in weights.items()}, 10**9
    )
    round_ = read_round(members.play_until("train", 2).ledger, 1)
    stores = WeightStores(members.stores, "east", members.terms)
    moved = distance(stores.global_weights(None), stores.global_weights(round_["model"]))
    assert len(round_["accepted"]) == 4
    assert moved <= round_["plan"]["max_norm"] < round_["stated_norms"]["west"] / 100


def test_old_updates_and_copies_are_pruned_and_models_never(tmp_path):
    members = Members(tmp_path, maxRounds=5, retainRounds=3, convergenceThreshold=0).play_until("finished", 5)

    def rounds_of(kind):
        return {int(path.name.split("-")[0]) for path in tmp_path.glob(f"stores/*/{kind}/*")}

    assert [rounds_of(kind) for kind in ("copies", "updates", "models")] == [
        {3, 4, 5},
        {3, 4, 5},
        {1, 2, 3, 4, 5},
    ]
    assert [len(list(tmp_path.glob(f"stores/*/copies/{number}-*"))) for number in (3, 4)] == [4, 12]
    result = audit(members.ledger, members.stores)
    assert (result.models, result.recomputed, result.warnings) == (5, 3, [])


def test_completing_a_later_model_keeps_the_earlier_suggestions(tmp_path):
    members = Members(tmp_path).play_until("train", 2)
    members.runners["east"].perform(Task("complete", 0, 2, 1))
    (tmp_path / "east" / "suggestions.csv").write_text("my decisions")
    members.play_until("train", 3).runners["east"].perform(Task("complete", 0, 3, 1))
    assert [path.read_text() for path in tmp_path.glob("east/*.1.*")] == ["my decisions"]


def test_a_member_that_is_set_up_wrongly_is_told_what_to_change(tmp_path):
    members = Members(tmp_path).play_until("train")
    manifest = tmp_path / "federation.yaml"
    manifest.write_text(manifest.read_text().replace("width: 8", "width: 16"))
    with pytest.raises(InputError, match=r"model\.width: 16 here, 8 there"):
        run_member(members.configs["north"], QuickLearner)
    write_manifest(manifest, [*NAMES, "centre"])
    with pytest.raises(InputError, match="no store is set for centre"):
        run_member(members.configs["north"], QuickLearner)


def test_deciding_and_running_load_no_model_until_one_is_needed():
    script = "import sys, fedkg.member.loop; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
