"""Real updates, and attacks on them, before one real scorer."""

import numpy as np
import pytest

from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.interface import Judgement, Turn
from fedkg.model.vectors import flatten, unflatten
from fedkg.simulate.attacks import Attack
from fedkg.simulate.rehearsal import Attacker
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
        (Attack.RELATION_FLIP, "harmful"),
        (Attack.REPLACEMENT, "untrained"),
        (Attack.INNER_PRODUCT, "harmful"),
        (Attack.ALIE, "harmful"),
        (Attack.NOISE, "untrained"),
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


def test_a_shift_too_small_to_raise_the_loss_still_fails(scorer, honest):
    steps = np.stack([flatten(update) for update in honest.values()])
    poisoned = unflatten(np.median(steps, axis=0) - 0.7 * steps.std(axis=0), START)
    judgement = scorer.score(START, honest | {"hostile": poisoned})["hostile"]
    assert (judgement.score < 0, judgement.finding) == (True, "shifted")


def test_a_backdoor_on_a_path_that_no_honest_graph_has_is_found(tmp_path_factory):
    blueprint = Blueprint(("assesses", *BLUEPRINT.relations, "requires"))

    def learn(graph, seed=0):
        return GraphLearner(graph, blueprint, tmp_path_factory.mktemp("private"), seed)

    attacker = Attacker(Attack.BACKDOOR, curriculum(30, seed=5), blueprint, 5, learn)
    schools = {str(seed): learn(curriculum(30, seed=seed), seed) for seed in range(3)}
    weights = schools["0"].train(blueprint.initial_weights(0), Turn()).weights
    updates = {name: school.train(weights, Turn()).weights for name, school in schools.items()}
    planted = weights
    for number in range(1, 5):  # One round's training barely plants it.
        planted = attacker.update(planted, Turn(number), ()).weights
    scores = learn(curriculum(30, seed=9)).score(weights, updates | {"hostile": planted})
    hostile = scores.pop("hostile")
    assert (hostile.score < 0, hostile.finding) == (True, "forcing")
    assert min(each.score for each in scores.values()) > 0


def test_a_copy_and_its_original_share_their_marks(judged):
    twins = {name: each.score for name, each in judged(Attack.COPY).items() if each.finding == "duplicated"}
    assert len(twins) == 2 and "hostile" in twins
    assert all(0 < score <= 0.5 for score in twins.values())


@pytest.mark.parametrize(("others", "length", "finding"), [(4, 0.2, "opposed"), (0, 0.4, "reversed")])
def test_a_step_back_too_short_to_look_harmful_still_fails(scorer, honest, others, length, finding):
    start = flatten(START)
    steps = {member: length * (flatten(update) - start) for member, update in honest.items()}
    steps = dict(list(steps.items())[:others]) | {"hostile": -np.mean(list(steps.values()), axis=0)}
    updates = {member: unflatten(start + step, START) for member, step in steps.items()}
    judgement = scorer.score(START, updates)["hostile"]
    assert (judgement.score < 0, judgement.finding) == (True, finding)


def test_a_flipped_step_too_short_to_change_the_loss_still_fails(learn, scorer):
    trained = learn(curriculum(30, seed=1)).train(START, Turn()).weights
    late = Turn(age=9)
    schools = {str(seed): learn(curriculum(20, seed=seed), seed) for seed in range(2)}
    updates = {name: school.train(trained, late).weights for name, school in schools.items()}
    flipped = Attacker(Attack.SIGN_FLIP, curriculum(4), BLUEPRINT, 5, learn).update(trained, late, ())
    scores = scorer.score(trained, updates | {"hostile": flipped.weights})
    assert scores.pop("hostile") == Judgement(-1, "swollen")
    assert min(each.score for each in scores.values()) > 0


def test_steps_that_all_grow_the_weights_pass(scorer):
    start, random = flatten(START), np.random.default_rng(0)
    sizes = random.random(len(start)) ** 4
    steps = (0.01 * sizes * (start + random.normal(0, 0.2, len(start))) for _ in range(3))
    scores = scorer.score(START, {str(n): unflatten(start + step, START) for n, step in enumerate(steps)})
    assert min(each.score for each in scores.values()) > 0


def test_weights_that_overflow_fail_and_spoil_no_other_score(scorer, honest):
    scores = scorer.score(
        START, honest | {"huge": {name: np.full_like(each, 1e6) for name, each in START.items()}}
    )
    assert scores.pop("huge").score == -1
    assert min(each.score for each in scores.values()) > 0


def test_a_round_without_training_passes(scorer):
    assert scorer.score(START, {"a": START, "b": START}) == dict.fromkeys("ab", Judgement(1.0))
