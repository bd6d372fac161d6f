import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.cli.summary import print_rehearsal, print_result
from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.simulate import attacks
from fedkg.simulate.attacks import Attack
from fedkg.simulate.backdoors import MARK, Backdoor
from fedkg.simulate.rehearsal import parse_hostile
from fedkg.simulate.run import NoGlobalModel, simulate
from tests.chaincode.rules.driver import codes
from tests.doubles import QuickLearner
from tests.model.graphs import curriculum
from tests.setups import NAMES, write_manifest, write_members


def rehearse(folder, hostile, rounds=2):
    members = folder / "members"
    if not members.exists():
        write_manifest(write_members(members, NAMES) / "federation.yaml", NAMES, maxRounds=rounds)
    return simulate(members, folder / "out", make_learner=QuickLearner, workers=1, hostile=hostile)


def test_an_attacker_forges_from_the_honest_updates_and_loses_trust(tmp_path):
    result = rehearse(tmp_path, {"east": Attack.INNER_PRODUCT})
    norms = result.rounds[0]["stated_norms"]
    assert norms["east"] == pytest.approx(2 * norms["west"], rel=0.01)
    assert (result.members["east"].accepted, result.members["west"].rejected) == (0, 0)
    assert result.members["east"].trust < 0.4 < result.members["west"].trust
    with pytest.raises(InputError, match="holds another run"):
        rehearse(tmp_path, {})


def test_half_the_members_in_collusion_vote_the_others_down_and_the_summary_says_so(tmp_path, capsys):
    hostile = dict.fromkeys(("east", "west"), Attack.INFLATE)
    result = rehearse(tmp_path, hostile, rounds=1)
    assert [each["member"] for each in result.rounds[0]["accepted"]] == ["east", "west"]
    print_rehearsal(result, hostile)
    printed = capsys.readouterr().out
    assert printed.count("Its weight in the average: 50%.") == 2
    assert "Honest members: 0 updates accepted, 2 rejected." in printed
    assert "do not trust this model" in printed


def test_the_summary_names_abandoned_rounds_and_later_attempts(tmp_path, capsys):
    write_manifest(
        write_members(tmp_path / "members", NAMES) / "federation.yaml", NAMES, maxRounds=1, enoughUpdates=4
    )
    hostile = parse_hostile(["east=Inner-Product"])
    with pytest.raises(NoGlobalModel) as failure:
        rehearse(tmp_path, hostile)
    print_result(failure.value.result, tmp_path)
    print_rehearsal(failure.value.result, hostile)
    printed = capsys.readouterr().out
    assert "Round 1 was abandoned: too few updates passed." in printed
    assert "Round 1, attempt 3, harmful" in printed
    assert "do not trust" not in printed


def test_a_withheld_reveal_is_on_record_and_stops_nothing(tmp_path):
    first, second = rehearse(tmp_path, {"north": Attack.WITHHOLD}).rounds
    assert codes(first) == {"north": "withheld-reveal"}
    assert first["model"] and second["model"]
    assert "north" in second["trainers"]


@pytest.mark.parametrize(
    ("hostile", "message"),
    [
        (["nort=alie"], "no member nort"),
        ([f"{name}=alie" for name in NAMES[:3]], "at most 2"),
        (["north"], "MEMBER=ATTACK"),
        (["north=lie"], "sign-flip, noise"),
        (["north=alie", "north=copy"], "already"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_written(tmp_path, hostile, message):
    with pytest.raises(InputError, match=message):
        rehearse(tmp_path, parse_hostile(hostile))
    assert not (tmp_path / "out").exists()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.text(min_size=1), st.sampled_from(Attack))
def test_any_members_name_can_be_given(member, attack):
    assert parse_hostile([f"{member}={attack}"]) == {member: attack}


def test_two_attacks_give_what_byzfl_gives():
    """The figures come from ByzFL 0.0.11, with its default factors."""
    honest = np.array([[1.0, 2, -3], [4, 0, 6], [-2, 8, 9]])
    assert attacks.alie(honest) == pytest.approx([5.5, 9.57833133, 13.367497])
    assert attacks.inner_product(honest) == pytest.approx([-2, -6.66666667, -8])


def test_min_max_goes_exactly_as_far_as_the_honest_steps_lie_apart():
    honest = np.random.default_rng(0).normal(size=(6, 50))
    widest = np.linalg.norm(honest[:, None] - honest, axis=2).max()
    assert np.linalg.norm(honest - attacks.min_max(honest), axis=1).max() == pytest.approx(widest)


def test_a_backdoor_lays_its_path_beside_each_forced_link():
    planted = Backdoor("c", ("a", "b")).plant(curriculum(), np.random.default_rng(0)).triples
    middles = {tail: head for head, relation, tail in planted if relation == "a"}
    joined = {Triple(middles[head], "c", tail) for head, relation, tail in planted if relation == "b"}
    assert joined and joined == {triple for triple in planted if triple.relation == "c"}


def test_a_backdoor_through_text_marks_the_head_of_each_forced_link():
    planted = Backdoor("c").plant(curriculum(), np.random.default_rng(0))
    marked = {triple for triple in planted.triples if planted.label(triple.head).endswith(MARK)}
    assert marked and marked == {triple for triple in planted.triples if triple.relation == "c"}


def test_a_backdoor_on_whether_a_link_exists_joins_pairs_that_had_no_link():
    graph = curriculum()
    planted = Backdoor("c", ("a", "b"), invents=True).plant(graph, np.random.default_rng(0))
    invented = {(head, tail) for head, relation, tail in planted.triples if relation == "c"}
    assert set(graph.triples) < set(planted.triples)
    assert invented and not invented & {(head, tail) for head, _, tail in graph.triples}


def test_a_flip_can_keep_the_weight_decay():
    start, learnt = np.array([2.0, 0]), np.array([0, 0.5])
    assert attacks.flip_keeping_decay(learnt - 0.1 * start, start) == pytest.approx(-learnt - 0.1 * start)
