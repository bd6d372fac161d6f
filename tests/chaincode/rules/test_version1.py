"""Rules that only version 1 has. Old ledgers replay through them."""

from fedkg_chaincode.rules.records import committee
from tests.chaincode.rules.driver import Driver, codes, names
from tests.chaincode.rules.test_defences import bloc_rejecting


def test_a_scorer_that_dissents_on_a_few_updates_keeps_its_trust():
    def score(scorer, trainer):
        return -1 if scorer == "m000" and trainer in ("m001", "m002") else 1

    driver = Driver(names(8), version=1).found()
    assert not any(driver.play_round(score)["incidents"] for _ in range(4))
    assert driver.trust("m000") > 0.7


def test_a_scorer_far_from_the_medians_loses_its_seat():
    driver = Driver(names(20), version=1).found()
    bloc, victims = driver.round["priority"][:3], driver.round["trainers"][:5]
    round_ = driver.play_round(bloc_rejecting(bloc, victims))
    assert codes(round_) == dict.fromkeys(bloc, "far-from-medians")
    assert not set(bloc) & set(committee(driver.round))
