"""What holds whatever the members do."""

import contextlib
from copy import deepcopy
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.audit.replay import Replay
from fedkg.ledger.interface import CallRefused
from fedkg_chaincode.rules.contract import QUERIES, WRITES
from fedkg_chaincode.rules.records import ONE, committee, majority
from tests.chaincode.rules.driver import Driver, address, names

SEEDED = settings(derandomize=True, deadline=None, max_examples=25, database=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def play_erratically(driver, random, phases):
    for _ in range(phases):
        if (phase := driver.head["phase"]) == "finished":
            return
        members = driver.members
        driver.absent = set(random.sample(members, random.randint(0, len(members) - majority(members))))
        for member in members:
            if member not in driver.absent and random.random() < 0.5:
                with contextlib.suppress(CallRefused):
                    driver.ledger(member).submit("rejoin", {})
        if phase in ("aggregate", "recount"):
            for member in driver.due():
                driver.aggregate(member, random.random() < 0.85)
            driver.close()
        else:
            driver.play_phase(lambda *_: random.choice([-1, -0.1, 0, 0.3, 1, 1, "malformed"]))


@SEEDED
@given(st.integers(2, 14), st.integers(1, 3), st.integers().map(Random))
def test_erratic_members_never_wedge_the_rules_and_history_replays(size, attempts, random):
    driver = Driver(names(size), max_rounds=4, max_attempts=attempts).found()
    play_erratically(driver, random, phases=4 * (3 * attempts + 2))
    assert driver.head["phase"] == "finished"
    for round_ in map(driver.past, range(1, 5)):
        assert round_["priority"] and round_["random"] and round_["trainers"]
        assert len(set(committee(round_))) == len(committee(round_))
        assert ONE // 4 <= round_["ws"] <= 3 * ONE // 4 and 0 <= round_["bs"] <= ONE // 10
        assert all(0 <= each["trust"] <= ONE for each in round_["standings"].values())
        passed = [each["member"] for each in round_["verdicts"] if each["accepted"]]
        assert passed == [each["member"] for each in round_["accepted"]] and len(set(passed)) == len(passed)
        if round_["model"]:
            assert sorted(round_["plan"]["shares"]) == sorted(passed)
            assert min(round_["plan"]["shares"].values()) > 0
            assert len({each["sha256"] for each in round_["model"]["addresses"]}) == 1
    assert Replay(driver.ledger().history()).state == driver.ledger().state


@SEEDED
@given(st.permutations(names(5)))
def test_the_order_of_calls_within_a_phase_changes_nothing(order):
    def play(order):
        driver = Driver(names(5)).found()
        driver.due = lambda: [member for member in order if member in driver.round["due"]]
        return driver.play_round(lambda scorer, trainer: (int(scorer[1:]) - int(trainer[1:]) + 1) / 5)

    assert play(order) == play(names(5))


@SEEDED
@given(st.lists(st.floats(0, 1), min_size=10, max_size=10), st.lists(st.integers(0, 9), max_size=3))
def test_a_third_of_the_committee_cannot_reject_what_the_rest_find_harmless(votes, hostile):
    driver = Driver(names(20)).found()
    seats = committee(driver.round)
    round_ = driver.play_round(
        lambda scorer, _: -1 if seats.index(scorer) in hostile else votes[seats.index(scorer)]
    )
    assert len(round_["accepted"]) == len(round_["trainers"])


@settings(SEEDED, max_examples=100)
@given(st.sampled_from([*WRITES, *QUERIES]), st.data())
def test_any_arguments_are_taken_or_refused_and_a_refusal_writes_nothing(operation, data):
    driver = Driver(names(2)).found()
    content = {"address": address("m000", ""), "samples": 1, "norm": 1, "progress": 0}
    arguments = (
        {"terms": deepcopy(driver.terms)} if operation == "approve" else {"step": 1, "content": content}
    )
    target = arguments
    while isinstance(target[key := data.draw(st.sampled_from(sorted(target)))], dict) and data.draw(
        st.booleans()
    ):
        target = target[key]
    target[key] = data.draw(JSON)

    ledger = driver.ledger("m000")
    with contextlib.suppress(CallRefused):
        ledger.submit(operation, arguments)
        return
    assert ledger.writes == {}
