"""Rounds among honest members, and what happens when some are missing."""

from collections import Counter
from itertools import pairwise

import pytest

from fedkg.ledger.interface import CallRefused
from fedkg_chaincode.rules.records import committee
from tests.chaincode.rules.driver import Driver, codes, names


@pytest.mark.parametrize(
    ("size", "seats", "trainers"),
    [
        (2, (1, 1), 2),
        (3, (2, 1), 3),
        (4, (2, 2), 4),
        (13, (5, 5), 13),
        (14, (3, 3), 8),
        (20, (5, 5), 10),
        (59, (5, 5), 49),
    ],
)
def test_a_round_ends_in_local_update_records_and_a_global_model(size, seats, trainers):
    round_ = Driver(names(size)).found().play_round()
    assert (len(round_["priority"]), len(round_["random"])) == seats
    assert len(round_["trainers"]) == trainers
    assert {*committee(round_), *round_["trainers"]} == set(names(size))
    assert [(each["member"], each["count"]) for each in round_["accepted"]] == [
        (member, count) for count, member in enumerate(round_["trainers"], 1)
    ]
    assert (round_["outcome"], round_["model"]["round"]) == ("aggregated", 1)


def test_seats_go_by_trust_and_by_draw_and_nobody_stays_for_long():
    driver = Driver(names(20)).found()
    rounds = [driver.play_round(lambda scorer, trainer: -1 if trainer == "m003" else 0.6) for _ in range(9)]
    for before, after in pairwise(rounds):
        trust = {name: each["trust"] for name, each in before["standings"].items() if each["terms"] < 2}
        assert (
            min(trust[name] for name in after["priority"]) == sorted(trust.values())[-len(after["priority"])]
        )
        assert set(after["random"]) <= set(before["trainers"])
    for start in range(7):
        seated = Counter(member for round_ in rounds[start : start + 3] for member in committee(round_))
        assert max(seated.values()) <= 2


def test_the_revealed_salts_seed_the_next_draw():
    def second_round(salt):
        driver = Driver(names(20)).found()
        driver.salt = salt
        driver.play_round()
        return driver.round["random"]

    assert second_round("one") == second_round("one") != second_round("another")


def test_the_round_limit_ends_the_federation():
    driver = Driver(names(3), max_rounds=2).found().play_until("finished")
    assert (driver.head["round"], driver.round["outcome"]) == (2, "aggregated")


def test_with_too_few_passes_the_others_train_again_and_the_count_runs_on():
    driver = Driver(names(4)).found()
    driver.play_phase()
    driver.play_until("train", lambda scorer, trainer: 0.5 if trainer == "m002" else -0.5)
    assert (driver.head["round"], driver.head["attempt"]) == (1, 2)
    assert driver.round["due"] == ["m000", "m001", "m003"]
    accepted = driver.play_round()["accepted"]
    assert [(each["member"], each["count"]) for each in accepted] == [
        ("m002", 1),
        ("m000", 2),
        ("m001", 3),
        ("m003", 4),
    ]


def test_a_round_that_accepts_nothing_is_not_convergence_and_blames_nobody():
    driver = Driver(names(4)).found()
    first = driver.play_round()
    round_ = driver.play_round(lambda scorer, trainer: -1)
    assert (round_["outcome"], round_["model"], len(round_["verdicts"])) == ("abandoned", None, 12)
    assert (driver.head["round"], driver.round["base"]) == (3, first["model"])
    assert all(driver.trust(member) > 0.5 for member in driver.members)


@pytest.mark.parametrize("phase", ["train", "score", "reveal", "aggregate"])
def test_a_member_that_is_gone_costs_one_deadline_and_can_come_back(phase):
    driver = Driver(names(4)).found().play_until(phase)
    driver.absent = {"m001"}
    round_ = driver.play_round()
    assert round_["outcome"] == "aggregated"
    assert codes(round_) == {"m001": "withheld-reveal" if phase == "reveal" else "missed-deadline"}

    round_ = driver.play_round()
    assert (round_["outcome"], round_["incidents"]) == ("aggregated", [])
    assert "m001" not in round_["trainers"] + committee(round_)

    driver.absent = set()
    driver.ledger("m001").submit("rejoin", {})
    driver.play_round()
    assert "m001" in driver.round["trainers"]


def test_without_a_quorum_the_federation_waits():
    driver = Driver(names(4)).found()
    driver.absent = {"m002", "m003"}
    with pytest.raises(CallRefused, match="train still awaits m002, m003, and no majority"):
        driver.play_phase()
    driver.absent = {"m003"}
    driver.update("m002")
    driver.close()
    assert driver.play_round()["outcome"] == "aggregated"


def test_a_false_time_closes_nothing():
    driver = Driver(names(4)).found()
    driver.ledger("m000").submit("expire", {"step": 1})
    with pytest.raises(CallRefused, match="no majority"):
        driver.ledger("m000").submit("close", {"step": 1, "now": 2**34})
