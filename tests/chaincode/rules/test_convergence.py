"""Reduce on plateau, and the end of a run."""

import pytest

from fedkg_chaincode.rules.records import ONE, committee
from tests.chaincode.rules.driver import Driver, make_terms, names

SETTINGS = {"min_progress": 0.01, "patience": 0.05, "rate_decay": 0.5, "convergence_threshold": 0.01}
SMALL, LARGE = ONE // 100 - 1, ONE // 100


def play(driver, progress, change=LARGE):
    driver.progress = progress if callable(progress) else lambda member: progress
    return driver.play_round(change=change)


def test_the_rate_falls_in_each_round_without_progress_once_patience_is_spent():
    driver = Driver(names(4), server_rate=2, server_momentum=0.5, **SETTINGS).found()
    rounds = [play(driver, each) for each in (0, 0.01, 0.009, 0, -0.1, 0, 0, 0, 0, 0.01, 0)]
    states = [each["optimiser"] for each in rounds]
    assert [each["stalled"] / LARGE for each in states] == [0, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1]
    assert [each["rate"] / ONE for each in states] == [*[1] * 7, 0.5, 0.25, 0.25, 0.25]
    assert [each["best"] and each["best"]["round"] for each in states] == [None, *[1] * 8, 9, 9]
    assert [each["previous"] for each in states[1:]] == [each["base"] for each in rounds[:-1]]
    assert (rounds[-1]["plan"]["step_factor"], rounds[-1]["plan"]["momentum_factor"]) == (ONE // 2, ONE // 8)


@pytest.mark.parametrize(("change", "rounds"), [(ONE // 200, 12), (ONE // 100, 7), (ONE // 2, 7)])
def test_short_steps_get_more_rounds_of_patience_and_long_ones_no_fewer(change, rounds):
    driver = Driver(names(3), **SETTINGS | {"convergence_threshold": 0}).found()
    rates = [play(driver, 0, change)["optimiser"]["rate"] for _ in range(rounds)]
    assert rates == [ONE] * (rounds - 1) + [ONE // 2]


def test_an_abandoned_round_leaves_the_optimiser_as_it_was():
    driver = Driver(names(4), **SETTINGS).found()
    for _ in range(3):
        play(driver, 0)
    before = driver.round["optimiser"]
    assert driver.play_round(lambda scorer, trainer: -1)["outcome"] == "abandoned"
    assert driver.round["optimiser"] == before


def test_a_newcomer_resets_the_optimiser_and_another_change_does_not():
    driver = Driver(names(4), **SETTINGS).found()
    for _ in range(7):
        model = play(driver, 0)["model"]
    before = driver.round["optimiser"]
    driver.change_terms(make_terms(names(4), max_rounds=19, **SETTINGS), names(4))
    assert driver.round["optimiser"] == before and before["rate"] == ONE // 2
    driver.change_terms(make_terms(names(5), **SETTINGS), names(5))
    after = driver.round["optimiser"]
    assert (after["best"], after["previous"], after["rate"], after["stalled"]) == (model, model, ONE, 0)


@pytest.mark.parametrize(
    ("progress", "changes"),
    [
        (0, [LARGE, SMALL, LARGE, LARGE, SMALL, LARGE, SMALL]),
        (0.5, [SMALL, SMALL, LARGE, SMALL, SMALL, SMALL]),
    ],
)
def test_a_small_change_ends_the_federation_on_a_plateau_or_the_third_time(progress, changes):
    driver = Driver(names(3), **SETTINGS).found()
    outcomes = [play(driver, progress, change)["outcome"] for change in changes]
    assert outcomes == ["aggregated"] * (len(changes) - 1) + ["converged"]
    assert driver.head["phase"] == "finished"


@pytest.mark.parametrize(("truth", "lie", "stalled"), [(0.1, -1, 0), (0, 1, 4 * LARGE)])
def test_a_minority_that_holds_every_committee_neither_makes_nor_hides_a_plateau(truth, lie, stalled):
    driver = Driver(names(20), **SETTINGS).found()
    for _ in range(5):
        liars = committee(driver.round)[:9]
        round_ = play(driver, lambda member, liars=liars: lie if member in liars else truth)
    assert round_["optimiser"]["stalled"] == stalled
