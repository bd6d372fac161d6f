"""Rounds with hostile trainers, scorers and aggregators."""

import pytest

from fedkg_chaincode.rules.records import ONE, committee
from tests.chaincode.rules.driver import Driver, codes, names


def against(*offenders):
    return lambda scorer, trainer: -0.8 if trainer in offenders else 1


def test_the_score_is_the_weighted_medians_plus_the_bias():
    driver = Driver(names(20), seats=3).found()
    driver.play_round(lambda scorer, trainer: int(scorer[1:]) / 20)
    before = driver.round
    votes = dict(zip(committee(before), (0.9, 0.5, 0.2, 0.1, 0.3, 0.8), strict=True))
    verdict = driver.play_round(lambda scorer, trainer: votes[scorer])["verdicts"][0]
    assert (verdict["priority_median"], verdict["random_median"]) == (500_000, 300_000)
    ws, bs = before["ws"] / ONE, before["bs"] / ONE
    assert verdict["score"] / ONE == pytest.approx(ws * 0.5 + (1 - ws) * 0.3 + bs, abs=2e-6)


def test_ws_leans_to_the_steadier_half_and_bs_to_leniency_when_scores_are_low():
    driver = Driver(names(30)).found()
    for _ in range(5):
        votes = dict(zip(committee(driver.round), (0, 0, 0, 0, 0, 0, 0.2, 0.2, 0.2, 0.2), strict=True))
        driver.play_round(lambda scorer, trainer, votes=votes: votes[scorer])
    assert 0.65 * ONE < driver.round["ws"] <= 0.75 * ONE
    assert 0.09 * ONE < driver.round["bs"] <= 0.1 * ONE


@pytest.mark.parametrize(
    ("size", "half", "seats"), [(8, "priority", 2), (20, "priority", 3), (20, "random", 3)]
)
def test_a_captured_half_turns_no_verdict(size, half, seats):
    driver = Driver(names(size)).found()
    captors = driver.round[half][:seats]
    poisoner = captors[0] if size == 8 else driver.round["trainers"][0]
    victims = driver.round["trainers"][-(size // 4) :]

    def score(scorer, trainer):
        if scorer in captors:
            return 1 if trainer == poisoner else -1 if trainer in victims else 0
        return -0.1 if trainer == poisoner else 0.9

    round_ = driver.play_round(score)
    assert [each["member"] for each in round_["verdicts"] if not each["accepted"]] == [poisoner]


def bloc_rejecting(bloc, victims):
    return lambda scorer, trainer: -1 if scorer in bloc and trainer in victims else 1


def test_half_a_committee_that_rejects_everyone_voids_its_own_ballots():
    driver = Driver(names(20)).found()
    bloc, trainers = driver.round["priority"], driver.round["trainers"]
    round_ = driver.play_round(bloc_rejecting(bloc, trainers))
    assert [(each["member"], each["merit"]) for each in round_["accepted"]] == [
        (each, ONE) for each in trainers
    ]
    assert codes(round_) == dict.fromkeys(bloc, "sweeping-ballot")
    assert "15 members would be hostile" in round_["incidents"][0]["reason"]
    assert not set(bloc) & set(committee(driver.round))


def test_ballots_stand_when_most_updates_are_bad_and_few_scorers_say_otherwise():
    driver = Driver(names(20)).found()
    round_ = driver.play_round(bloc_rejecting(committee(driver.round)[3:], driver.round["trainers"]))
    assert round_["outcome"] == "abandoned"
    assert "sweeping-ballot" not in codes(round_).values()


def test_a_split_committee_moves_no_trust():
    driver = Driver(names(20)).found()
    bloc, victims = committee(driver.round)[:6], driver.round["trainers"][:5]
    round_ = driver.play_round(bloc_rejecting(bloc, victims))
    assert [each["member"] for each in round_["verdicts"] if each["score"] < 0.1 * ONE] == victims
    assert {driver.trust(member) for member in driver.members} == {0.5}


def test_voting_earns_no_trust_and_dissent_costs_none():
    driver = Driver(names(20)).found()
    seated, victims = committee(driver.round), driver.round["trainers"][:5]
    driver.play_round(bloc_rejecting(seated[:3], victims))
    assert {driver.trust(each) for each in seated} == {0.5}
    assert {driver.trust(each) for each in victims} == {0.5625}


def test_splitting_the_committee_shields_no_ally_from_suspension():
    driver = Driver(names(8)).found()
    bloc = driver.members[:3]
    rounds = [
        driver.play_round(
            lambda scorer, trainer: (trainer in bloc) if scorer in bloc else against(*bloc)(scorer, trainer)
        )
        for _ in range(3)
    ]
    assert codes(rounds[-1]) == dict.fromkeys(bloc, "suspended")


@pytest.mark.parametrize("rejected_share", [0.5, 1])
def test_a_bloc_of_a_third_that_starts_with_the_priority_seats_does_not_take_over(rejected_share):
    driver = Driver(names(20)).found()
    bloc = committee(driver.round)[:6]
    for _ in range(12):
        honest = [each for each in driver.round["trainers"] if each not in bloc]
        victims = honest[: int(rejected_share * len(driver.round["trainers"]))]
        driver.play_round(bloc_rejecting(bloc, victims))
    assert min(driver.trust(member) for member in driver.members if member not in bloc) >= 0.5


def test_the_distrusted_stay_outnumbered_among_the_trainers_until_they_are_suspended():
    driver = Driver(names(20)).found()
    offenders = driver.round["trainers"][:6]
    rounds = [driver.play_round(against(*offenders)) for _ in range(4)]
    assert [len(each["trainers"]) for each in rounds] == [10, 14, 14, 8]
    assert codes(rounds[2]) == dict.fromkeys(offenders, "suspended")


def test_a_persistent_offender_is_suspended_for_longer_each_time():
    driver = Driver(names(4)).found()
    rounds = [driver.play_round(against("m002")) for _ in range(16)]
    taking_part = [each["number"] for each in rounds if "m002" in each["trainers"]]
    assert taking_part == [1, 2, 3, 7, 14]
    assert all("m002" not in committee(each) for each in rounds[1:])
    assert all("m002" not in each["plan"]["shares"] for each in rounds)
    assert codes(rounds[2]) == {"m002": "suspended"}
    assert "3 of 3 scorers were against it. It raises the loss" in rounds[0]["verdicts"][2]["reason"]


def play_spoiling(driver, spoiler, spoils):
    """Rounds in which `spoiler` trains well. `spoils` says in which terms it falsifies its ballot."""
    rounds, pending = [], list(spoils)
    while pending:
        if spoiler in committee(driver.round) and pending.pop(0):
            driver.play_until("reveal", against())
            driver.ballots[spoiler]["salt"] = "0" * 64
        rounds.append(driver.play_round(against()))
    return rounds


@pytest.mark.parametrize("count", [4, 20])
def test_good_updates_do_not_save_a_member_that_spoils_every_ballot(count):
    driver = Driver(names(count), max_rounds=100).found()
    rounds = play_spoiling(driver, "m001", [True] * 4)
    incidents = [each for round_ in rounds for each in round_["incidents"]]
    assert [each["code"] for each in incidents] == [
        *["reveal-mismatch"] * 3,
        *("suspended", "reveal-mismatch", "suspended"),
    ]
    assert "after 3 spoilt ballots in a row" in incidents[3]["reason"]


def test_a_sound_ballot_clears_the_count_of_spoilt_ones():
    rounds = play_spoiling(Driver(names(4)).found(), "m001", [True, True, False, True, True])
    assert [each["code"] for round_ in rounds for each in round_["incidents"]] == ["reveal-mismatch"] * 4


def test_a_wrongly_suspended_member_recovers():
    driver = Driver(names(4)).found()
    while "m002" in driver.round["trainers"]:
        driver.play_round(against("m002"))
    for _ in range(10):
        round_ = driver.play_round(against())
    assert "m002" in committee(round_)
    assert round_["plan"]["shares"]["m002"] > 0.75 * round_["plan"]["shares"]["m000"]


def test_twins_share_one_weight_and_a_copied_member_loses_no_trust():
    driver = Driver(names(8), max_bias=0).found()
    twins = driver.members[:4]
    findings = dict.fromkeys(twins, "duplicated")
    driver.play_until("score")
    for scorer in driver.due():
        driver.commit(scorer, lambda _, trainer: 0.25 if trainer in twins else 1, findings=findings)
    driver.close()
    round_ = driver.play_round()
    shares, single = round_["plan"]["shares"], driver.members[-1]
    assert sum(shares[each] for each in twins) <= shares[single]
    assert all(driver.trust(each) >= 0.5 for each in twins)
    assert "nearly equals another update" in round_["verdicts"][0]["reason"]
    assert "nearly equals" not in round_["verdicts"][-1]["reason"]


def test_a_majority_always_stays_eligible():
    driver = Driver(names(4)).found()
    for _ in range(12):
        assert len(driver.play_round(against("m002", "m003"))["trainers"]) >= 3


def test_limits_on_norm_and_samples_hold_under_a_committee_that_is_wholly_hostile():
    driver = Driver(names(20)).found()
    hostile = driver.round["trainers"][:4]
    for trainer in driver.round["trainers"]:
        driver.update(trainer, *((10**9, 1000 * ONE) if trainer in hostile else (100, ONE)))
    driver.close()
    round_ = driver.play_round(lambda scorer, trainer: 1 if trainer in hostile else -1)
    assert round_["plan"]["max_norm"] == 1.5 * ONE
    assert round_["plan"]["shares"] == {each: 100 * round_["standings"][each]["trust"] for each in hostile}


def test_trainers_that_state_no_movement_cost_one_round_and_do_not_end_the_federation():
    driver = Driver(names(20)).found()
    idle = driver.round["trainers"][:5]

    def play():
        for trainer in driver.round["trainers"]:
            driver.update(trainer, *((1, 0) if trainer in idle else (100, ONE + int(trainer[1:]))))
        driver.close()
        return driver.play_round(against(*idle), change=0 if driver.round["number"] == 1 else ONE // 10)

    first, second = play(), play()
    assert (first["plan"]["max_norm"], first["outcome"]) == (0, "aggregated")
    assert second["plan"]["max_norm"] >= 1.5 * ONE


def test_a_bad_file_is_rejected_with_its_fault_but_not_on_one_scorers_word():
    def score(scorer, trainer):
        if trainer == "m000":
            return "non-finite"
        return "malformed" if (scorer, trainer) == ("m000", "m001") else 0.6

    round_ = Driver(names(4)).found().play_round(score)
    assert codes(round_, "verdicts") == {
        "m000": "non-finite",
        "m001": "passed",
        "m002": "passed",
        "m003": "passed",
    }
    assert "NaN" in round_["verdicts"][0]["reason"]


def test_a_reveal_that_does_not_match_is_set_aside_on_record():
    driver = Driver(names(4)).found().play_until("reveal")
    driver.ballots["m003"]["scores"]["m000"] = -ONE
    round_ = driver.play_round()
    assert codes(round_) == {"m003": "reveal-mismatch"}
    assert "0 of 2 scorers" in round_["verdicts"][0]["reason"]
    assert driver.trust("m003") < 0.5


def test_copying_a_commitment_and_then_its_ballot_gains_nothing():
    driver = Driver(names(20)).found().play_until("score")
    copier, *others = driver.round["due"]
    for scorer in others:
        driver.commit(scorer)
    driver.act(copier, "commit", driver.commitments[others[0]])
    driver.ballots[copier] = driver.ballots[others[0]]
    driver.close()
    assert codes(driver.play_round()) == {copier: "reveal-mismatch"}


def test_scoring_oneself_voids_the_ballot():
    driver = Driver(names(4)).found().play_until("score")
    for scorer in driver.round["due"]:
        driver.commit(scorer, itself=scorer == "m001")
    driver.close()
    assert codes(driver.play_round()) == {"m001": "invalid-ballot"}


def aggregate(driver, liars):
    for member in driver.due():
        driver.aggregate(member, "false" if member in liars else "true")
    driver.close()


def test_a_false_aggregate_is_outvoted_on_record():
    driver = Driver(names(4)).found().play_until("aggregate")
    aggregate(driver, ["m000"])
    assert [each["store"] for each in driver.past(1)["model"]["addresses"]] == ["m001", "m002", "m003"]
    assert codes(driver.past(1)) == {"m000": "false-aggregate"}


def test_one_honest_aggregator_is_enough_to_call_on_all_members():
    driver = Driver(names(30)).found().play_until("aggregate")
    liars = driver.round["due"][1:]
    assert len(liars) == 13
    aggregate(driver, liars)
    assert (driver.head["phase"], driver.round["due"]) == ("recount", driver.members)
    aggregate(driver, liars)
    assert codes(driver.past(1)) == dict.fromkeys(liars, "false-aggregate")


def test_an_even_split_yields_no_model():
    driver = Driver(names(4)).found().play_until("aggregate")
    for _ in range(2):
        aggregate(driver, ["m000", "m001"])
    assert (driver.past(1)["outcome"], driver.past(1)["model"]) == ("abandoned", None)


def test_a_committee_that_calls_honest_norms_false_does_not_raise_the_limit():
    driver = Driver(names(15)).found()
    bloc, hostile, spared = (
        committee(driver.round)[:4],
        driver.round["trainers"][:3],
        driver.round["trainers"][3:5],
    )
    for trainer in driver.round["trainers"]:
        driver.update(trainer, norm=1000 * ONE if trainer in hostile else ONE)
    driver.close()
    round_ = driver.play_round(
        lambda scorer, trainer: "false-norm" if scorer in bloc and trainer not in hostile + spared else 1
    )
    assert (len(round_["accepted"]), round_["plan"]["max_norm"]) == (5, 1.5 * ONE)


def test_the_committee_trains_too_when_few_trusted_trainers_would_be_left():
    driver = Driver(names(15)).found()
    offenders = driver.round["trainers"][:4]
    driver.play_round(against(*offenders))
    for _ in range(2):
        assert driver.round["trainers"] == driver.members and not set(offenders) & set(
            committee(driver.round)
        )
        driver.play_round(against(*offenders))


def test_trust_starts_afresh_once_a_bloc_has_discredited_a_majority():
    driver = Driver(names(20)).found()
    for count in (6, 5):
        victims = [each for each in driver.round["trainers"] if driver.trust(each) == 0.5][:count]
        round_ = driver.play_round(lambda _, trainer, victims=victims: -(trainer in victims))
    assert {driver.trust(member) for member in driver.members} == {0.5}
    assert list(codes(round_).values()) == ["trust-reset"] * 11


def test_aggregators_that_cannot_fetch_an_accepted_file_stay_eligible():
    driver = Driver(names(5)).found().play_until("aggregate")
    for _ in ("aggregate", "recount"):
        for member in driver.members[:2]:
            driver.aggregate(member, "false")
        driver.close()
    assert (driver.past(1)["outcome"], driver.round["trainers"]) == ("abandoned", driver.members)
