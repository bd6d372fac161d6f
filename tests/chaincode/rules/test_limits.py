"""What one party can steer, rewrite or add to the state."""

import contextlib
from collections import Counter

import pytest

from fedkg.ledger.interface import CallRefused
from fedkg.ledger.reading import read_view
from fedkg.tasks.sealing import seal
from fedkg_chaincode.rules.records import committee
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import Driver, codes, make_terms, names


def first_roles(size, seed=0, salt=""):
    driver = Driver(names(size))
    driver.terms["seed"], driver.salt = seed, salt
    round_ = driver.found().round
    return tuple(tuple(round_[role]) for role in ("priority", "random", "trainers"))


@pytest.mark.parametrize("size", [4, 10])
def test_where_all_sit_and_train_no_draft_of_the_terms_changes_the_seats(size):
    assert len({first_roles(size, seed) for seed in range(5)}) == 1


@pytest.mark.parametrize("size", [11, 20])
def test_the_first_election_depends_on_salts_that_are_made_after_the_founding(size):
    assert len({first_roles(size, salt=salt) for salt in "abc"}) == 3


def test_a_member_that_withholds_its_first_salt_has_no_role_and_stops_nothing():
    driver = Driver(names(20))
    driver.change_terms(driver.terms, driver.members)
    driver.play_phase()
    driver.absent = {"m007"}
    driver.play_phase()
    assert (driver.head["phase"], codes(driver.round)) == ("train", {"m007": "withheld-reveal"})
    assert "m007" not in committee(driver.round) + driver.round["trainers"]


def keys_read(ledger, operation, arguments):
    read, get = set(), ledger.get
    ledger.get = lambda key: read.add(key) or get(key)
    ledger.submit(operation, arguments)
    return read


def flood(ledger, calls):
    """How often each key was written."""
    start = len(ledger.entries)
    for operation, arguments in calls:
        with contextlib.suppress(CallRefused):
            ledger.submit(operation, arguments)
    return Counter(key for entry in ledger.entries[start:] for key in entry.writes)


@pytest.mark.parametrize(("operation", "most"), [("close", 1), ("adopt", 32)])
def test_a_member_cannot_keep_rewriting_a_key_that_another_call_reads(operation, most):
    driver = Driver(names(4)).found()
    driver.absent = {"m003"}
    driver.play_round()
    removal, step = make_terms(names(3)), driver.head["step"]
    for member in driver.due():
        driver.update(member)
        driver.ledger(member).submit("approve", {"terms": removal})
    calls = [("approve", {"terms": terms}) for terms in (driver.terms, removal)]
    written = flood(driver.ledger("m003"), [*calls, ("rejoin", {}), ("expire", {"step": step})] * 100)
    arguments = {"step": step} if operation == "close" else {"terms": digest(removal)}
    assert max(written[key] for key in keys_read(driver.ledger(), operation, arguments | {"now": 0})) == most


@pytest.mark.parametrize("sender", ["stranger", "m000"])
def test_proposals_take_the_room_of_one(sender):
    driver = Driver(names(4)).found()
    state = driver.ledger().state
    before = sum(len(key) + len(value) for key, value in state.items())
    crowd = [name * 50 for name in names(499)]
    drafts = [make_terms([sender, *crowd], max_rounds=number) for number in range(1, 40)]
    flood(driver.ledger(sender), [("approve", {"terms": terms}) for terms in drafts])
    assert 100_000 < sum(len(key) + len(value) for key, value in state.items()) - before < 110_000

    driver.play_phase()
    assert bool(flood(driver.ledger(sender), [("approve", {"terms": drafts[0]})])) == (sender == "m000")


def test_a_commitment_is_no_larger_than_a_ballot_can_be():
    driver = Driver(names(4)).found().play_until("score")
    with pytest.raises(CallRefused, match="over the limit"):
        driver.act("m000", "commit", {"digest": digest(0), "sealed": "A" * 10_000})


def test_a_ballot_with_the_longest_names_and_keys_fits():
    driver = Driver([chr(0x20000 + index) * 200 for index in range(5)]).found().play_until("score")
    scorer, *others = driver.members
    driver.commit(others[0], lambda *_: -1)
    ballot = driver.ballots[others[0]]
    ballot["copies"] = dict.fromkeys(ballot["copies"], "k" * 200)
    driver.act(scorer, "commit", seal(ballot, scorer, 2, b"secret"))
    assert len(read_view(driver.ledger())["acted"]) == 2
