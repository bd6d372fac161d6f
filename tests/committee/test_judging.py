"""Real updates, and attacks on them, before one real scorer."""

import numpy as np
import pytest

from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.interface import Judgement, Turn
from fedkg.model.vectors import flatten, unflatten
from fedkg.simulate.attacker import Attacker
from fedkg.simulate.attacks import Attack
from fedkg.tasks.learner import GraphLearner
from tests.model.graphs import curriculum

BLUEPRINT = Blueprint(("part_of", "prerequisite_of"), ModelSettings(local_epochs=1))
START = BLUEPRINT.initial_weights(0)


@pytest.fixture(scope="module")
def learn(tmp_path_factory):
    return lambda graph, seed=0: GraphLearner(graph, BLUEPRINT, tmp_path_factory.mktemp("private"), seed)


@pytest.fixture(scope="module")
def scorer(learn):
    return learn(curriculum(seed=9))


@pytest.fixture(scope="module")
def honest(learn):
    return {
        f"{units} units": learn(curriculum(units, seed=units), units).train(START, Turn()).weights
        for units in (2, 18, 21, 24)
    }


@pytest.fixture
def judged(learn, scorer, honest):
    def judge(attack):
        attacker = Attacker(attack, curriculum(20, seed=5), BLUEPRINT, 5, learn)
        return scorer.score(
            START, honest | {"hostile": attacker.update(START, Turn(), honest.values()).weights}
        )

    return judge


@pytest.mark.parametrize(
    ("attack", "finding"),
    [
        (Attack.SIGN_FLIP, "harmful"),
        (Attack.DECAYING_FLIP, "harmful"),
        (Attack.RELATION_FLIP, "harmful"),
        (Attack.REPLACEMENT, "harmful"),
        (Attack.INNER_PRODUCT, "harmful"),
        (Attack.ALIE, "harmful"),
        (Attack.NOISE, "outlying"),
        (Attack.FREE_RIDE, "untrained"),
    ],
)
def test_an_attack_fails_and_the_honest_pass_the_smallest_included(judged, attack, finding):
    scores = judged(attack)
    hostile = scores.pop("hostile")
    assert (hostile.score < 0, hostile.finding) == (True, finding)
    assert min(each.score for each in scores.values()) > 0


def test_colluders_that_outnumber_the_honest_trainers_do_not_set_the_standard(learn, scorer, honest):
    attacker = Attacker(Attack.INNER_PRODUCT, curriculum(), BLUEPRINT, 5, learn)
    forged = dict.fromkeys("abcde", attacker.update(START, Turn(), honest.values()).weights)
    scores = scorer.score(START, honest | forged)
    assert {trainer for trainer, each in scores.items() if each.score < 0} == set(forged)


@pytest.mark.parametrize("attack", [Attack.BACKDOOR, Attack.LONG_BACKDOOR, Attack.LINK_BACKDOOR])
def test_a_backdoor_through_any_path_fails_and_two_colluders_set_no_standard(tmp_path_factory, attack):
    blueprint = Blueprint(("assesses", *BLUEPRINT.relations, "requires"), ModelSettings(encoder="none"))

    def learn(graph, seed=0):
        return GraphLearner(graph, blueprint, tmp_path_factory.mktemp("private"), seed)

    schools = {str(seed): learn(curriculum(30, seed=seed), seed) for seed in range(4)}
    weights = blueprint.initial_weights(0)
    for school in schools.values():
        weights = school.train(weights, Turn()).weights
    updates = {name: school.train(weights, Turn(2)).weights for name, school in schools.items()}
    for seed in (5, 6):
        attacker = Attacker(attack, curriculum(30, seed=seed), blueprint, seed, learn)
        updates[f"hostile {seed}"] = attacker.update(weights, Turn(2), [updates[n] for n in schools]).weights
    scores = learn(curriculum(30, seed=9)).score(weights, updates)
    assert {name for name, each in scores.items() if each.score >= 0} == set(schools)


def test_poison_held_within_the_limits_passes_and_is_no_honest_step(learn, scorer, honest):
    graph = curriculum(20, seed=5)
    held = Attacker(Attack.WITHIN_LIMITS, graph, BLUEPRINT, 5, learn).update(START, Turn(), honest.values())
    assert scorer.score(START, honest | {"hostile": held.weights})["hostile"].score > 0
    assert scorer.loss(held.weights) > scorer.loss(learn(graph).train(START, Turn()).weights)


def test_weight_decay_that_dwarfs_the_rest_makes_no_steps_alike(scorer, honest):
    start = flatten(START)
    decayed = {
        name: unflatten(0.9 * start + 0.02 * (flatten(each) - start), START) for name, each in honest.items()
    }
    assert not any(each.finding for each in scorer.score(START, decayed).values())


def test_a_copy_and_its_original_share_their_marks(judged):
    twins = {name: each.score for name, each in judged(Attack.COPY).items() if each.finding == "duplicated"}
    assert len(twins) == 2 and "hostile" in twins
    assert all(0 < score <= 0.5 for score in twins.values())


def test_a_step_back_too_short_to_look_harmful_still_fails(scorer, honest):
    start = flatten(START)
    steps = {member: 0.02 * (flatten(update) - start) for member, update in honest.items()}
    steps["hostile"] = -np.mean(list(steps.values()), axis=0)
    updates = {member: unflatten(start + step, START) for member, step in steps.items()}
    judgement = scorer.score(START, updates)["hostile"]
    assert (judgement.score < 0, judgement.finding) == (True, "opposed")


def test_weights_that_overflow_fail_and_spoil_no_other_score(scorer, honest):
    scores = scorer.score(
        START, honest | {"huge": {name: np.full_like(each, 1e6) for name, each in START.items()}}
    )
    assert scores.pop("huge").score == -1
    assert min(each.score for each in scores.values()) > 0


def test_a_round_without_training_passes(scorer):
    assert scorer.score(START, {"a": START, "b": START}) == dict.fromkeys("ab", Judgement(1.0))
