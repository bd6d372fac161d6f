"""Founding a federation, and changing its terms."""

import pytest

from fedkg.ledger.interface import CallRefused
from fedkg.ledger.reading import read_view
from fedkg.member.status import describe
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import Driver, make_terms, names


def test_founding_needs_every_founder_and_status_names_the_field_in_dispute():
    driver = Driver(names(3))
    driver.ledger("m002").submit("approve", {"terms": make_terms(names(3), convergence_threshold=0.02)})
    with pytest.raises(CallRefused, match="still need approval from m002"):
        driver.change_terms(driver.terms, ["m000", "m001"])
    status = describe(read_view(driver.ledger("m000")), "m000")
    assert status.awaited == ["m002"]
    assert status.differences == {"m002": ["rules.convergenceThreshold: 0.01 here, 0.02 there"]}
    assert "rules.convergenceThreshold" in status.summary
    assert driver.found().head["phase"] == "train"


def test_a_majority_changes_the_members_and_trust_carries_over():
    driver = Driver(names(4)).found()
    model = driver.play_round()["model"]
    trust = driver.trust("m000")
    terms = make_terms(["m000", "m001", "m002", "new"])
    with pytest.raises(CallRefused, match="approval from m002, m003, new"):
        driver.change_terms(terms, ["m000", "m001"])
    with pytest.raises(CallRefused, match=r"approval from new$"):
        driver.change_terms(terms, ["m002"])
    driver.change_terms(terms, ["new"])

    assert (driver.head["round"], driver.round["base"]) == (2, model)
    assert (driver.trust("m000"), driver.trust("new")) == (trust, 0.5)
    with pytest.raises(CallRefused, match="m003 is not a member"):
        driver.update("m003")
    assert [each["member"] for each in driver.play_round()["accepted"]] == terms["members"]


def test_a_newcomer_or_a_reopening_resets_the_age_and_other_changes_do_not():
    driver = Driver(names(3)).found()
    driver.play_round()
    driver.play_round(lambda scorer, trainer: -1)
    driver.change_terms(make_terms(names(3), max_rounds=9), names(3))
    assert (driver.head["round"], driver.round["age"]) == (3, 1)
    driver.change_terms(make_terms(names(4)), names(4))
    assert driver.round["age"] == 0
    assert [driver.play_round(change=0)["outcome"] for _ in range(3)][-1] == "converged"
    driver.change_terms(make_terms(names(4), max_rounds=9), names(4))
    assert (driver.head["round"], driver.round["age"]) == (6, 0)


def test_outsiders_cannot_vote_themselves_in():
    driver = Driver(names(2)).found()
    with pytest.raises(CallRefused, match="approval from m000, m001"):
        driver.change_terms(make_terms(["x", "y", "z"]), ["x", "y", "z"])
    with pytest.raises(CallRefused, match="x is not a member"):
        driver.ledger("x").submit("approve", {"terms": driver.terms})


def test_terms_change_only_between_rounds():
    driver = Driver(names(3)).found().play_until("score")
    terms = make_terms(names(3), max_rounds=5)
    with pytest.raises(CallRefused, match="between rounds"):
        driver.change_terms(terms, ["m000", "m001"])
    driver.play_round()
    driver.ledger().submit("adopt", {"terms": digest(terms), "now": 0})
    assert driver.round["terms"] == digest(terms)


def test_a_higher_round_limit_reopens_a_finished_federation():
    driver = Driver(names(3), max_rounds=1).found().play_until("finished")
    driver.change_terms(make_terms(names(3), max_rounds=2), ["m000", "m001"])
    assert (driver.head["round"], driver.head["phase"]) == (2, "train")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seed": 9}, "seed cannot change"),
        ({"model": {"width": 8}}, "model cannot change"),
        ({"members": ["m001", "m000"]}, "sorted and distinct"),
        ({"rules": make_terms(names(2))["rules"] | {"version": 3}}, "rules.version must be"),
    ],
)
def test_impossible_terms_are_refused(change, reason):
    driver = Driver(names(2)).found()
    with pytest.raises(CallRefused, match=reason):
        driver.ledger().submit("approve", {"terms": driver.terms | change})
