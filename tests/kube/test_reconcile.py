import random
import time

import pytest

from fedkg.kube.resources import TIME_FORMAT
from fedkg.ledger.interface import CredentialRefused, LedgerUnreachable
from fedkg.ledger.reading import read_round, read_view
from tests.kube.fake import MEMBERS, NAME, RELEASE, School, settle


@pytest.fixture
def schools(tmp_path):
    return [School(tmp_path, member) for member in MEMBERS]


@pytest.fixture
def founded(schools):
    for school in schools:
        school.apply_terms()
    settle(schools, 3)
    return schools


def test_terms_alone_start_no_job(founded):
    for school in founded:
        assert school.status()["phase"] == "Idle"
        assert school.condition("TermsAgreed")["status"] == "True"
        assert school.names("Job") == []


def test_differing_terms_are_named(schools):
    schools[0].apply_terms()
    schools[1].apply_terms(rules={"maxAttempts": 7})
    settle(schools, 3)
    assert schools[0].status()["phase"] == "Founding"
    assert "rules.maxAttempts: 3 here, 7 there" in schools[0].condition("TermsAgreed")["message"]


def test_terms_that_the_ledger_refuses_block_the_member(founded):
    founded[0].apply_terms(seed=9)
    founded[0].reconcile()
    assert founded[0].status()["phase"] == "Blocked"
    assert "seed cannot change" in founded[0].condition("TermsAgreed")["message"]


def test_one_round_runs_and_its_jobs_end(founded):
    for school in founded:
        school.apply_round(1)
    settle(founded)
    for school in founded:
        assert school.status(1)["phase"] == "Aggregated"
        assert [verdict["member"] for verdict in school.status(1)["verdicts"]] == MEMBERS
        assert school.names("FederationRound") == [f"{NAME}-1"]
        assert school.names("Job") == [f"{NAME}-1-trainer", f"{NAME}-1-committee"]
        assert school.running() == []
    assert read_view(founded[0].runner.ledger)["acted"] == []


@pytest.mark.parametrize("room", [1, 9])
def test_rounds_follow_to_the_end_whenever_operators_restart(founded, room):
    """With room for one pod, as with one GPU, the Jobs must take turns."""
    chance = random.Random(room)
    for school in founded:
        school.cluster.room = room
        school.apply_round(1, untilConverged=True)
    for _ in range(5000):
        school = chance.choice(founded)
        chance.choices([school.reconcile, school.work, school.restart], [5, 3, 1])[0]()
        if all(school.status()["phase"] == "Completed" for school in founded):
            break
    for school in founded:
        last = school.status()["round"]
        assert school.status()["phase"] == "Completed"
        assert school.status(last)["phase"] == "Converged"
        assert school.names("FederationRound") == [f"{NAME}-{last - 1}", f"{NAME}-{last}"]
        assert school.names("Deployment") == [f"{NAME}-results"]
        assert school.running() == []
        assert {name.split("-")[1] for name in school.names("Job")} == {str(last - 1), str(last), "complete"}


def test_in_a_large_federation_each_member_has_the_jobs_of_its_role_and_they_are_warm(tmp_path):
    members = [f"member{number}" for number in range(5)]
    schools = [School(tmp_path, member, members) for member in members]
    for school in schools:
        school.apply_terms(members=members, rules={"seats": 1, "minTrainers": 2, "extraAggregators": 1})
        school.apply_round(1, untilConverged=True)
    ledger, was_warm = schools[0].runner.ledger, {}
    for _ in range(40):
        for school in schools * 3:
            before = school.running()
            school.reconcile()
            task = school.status().get("task", {})
            if (task.get("kind"), task.get("round")) == ("train", 2):
                was_warm.setdefault(school.config.member, f"{NAME}-2-trainer" in before)
        if read_view(ledger)["head"]["round"] == 3:
            break
        for school in schools:
            school.work()
    record = read_round(ledger, 2)
    assert was_warm == dict.fromkeys(record["trainers"], True)
    aggregators = {address["store"] for address in record["model"]["addresses"]}
    assert aggregators > set(record["priority"] + record["random"])
    for member, school in zip(members, schools, strict=True):
        assert (f"{NAME}-2-trainer" in school.names("Job")) == (member in record["trainers"])
        assert (f"{NAME}-2-committee" in school.names("Job")) == (member in aggregators)


def test_the_round_that_is_made_ahead_follows_the_open_one(founded):
    school = founded[0]
    school.apply_round(1, untilConverged=True)
    settle([school], 5)
    assert school.running() == [f"{NAME}-1-committee", f"{NAME}-2-trainer"]
    school.apply_round(1, untilConverged=True, suspend=True)
    settle([school], 2)
    assert school.cluster.objects["FederationRound", f"{NAME}-2"]["spec"]["suspend"]
    assert school.running() == []
    school.apply_round(1)
    settle([school], 2)
    assert school.names("FederationRound") == [f"{NAME}-1"]


def test_a_reconcile_with_nothing_new_writes_nothing(founded):
    school = founded[0]
    school.apply_round(1)
    settle([school], 3)
    before = school.cluster.writes
    school.restart()
    school.reconcile()
    assert school.cluster.writes == before


def test_a_suspended_round_has_no_job_and_no_task(founded):
    school = founded[0]
    school.apply_round(1)
    school.reconcile()
    assert school.status()["task"]["kind"] == "train"
    school.apply_round(1, suspend=True)
    school.reconcile()
    assert school.names("Job") == []
    assert "task" not in school.status()
    assert school.status()["phase"] == school.status(1)["phase"] == "Suspended"


def test_a_deleted_round_is_not_created_again(founded):
    founded[0].apply_round(1, untilConverged=True)
    founded[1].apply_round(1)
    settle(founded)
    founded[0].cluster.delete(founded[0].cluster.objects["FederationRound", f"{NAME}-2"])
    settle(founded[:1], 2)
    assert founded[0].names("FederationRound") == [f"{NAME}-1"]
    assert founded[0].status()["phase"] == "Idle"


def test_a_round_applied_late_is_not_overdue(founded, monkeypatch):
    school, a_day_later = founded[0], time.monotonic() + 86_400
    monkeypatch.setattr(time, "monotonic", lambda: a_day_later)
    school.apply_round(1)
    school.reconcile()
    assert read_view(school.runner.ledger)["expired"] == []


def test_a_round_that_will_never_open_is_cancelled(schools):
    for school in schools:
        school.apply_terms(rules={"maxRounds": 1})
        school.apply_round(1)
        school.apply_round(2)
    settle(schools, 16)
    assert schools[0].status(2)["phase"] == "Cancelled"


def test_a_job_is_replaced_after_its_deadline_and_after_an_upgrade(founded):
    school, trainer = founded[0], f"{NAME}-1-trainer"
    school.apply_round(1)
    school.reconcile()
    school.end_job(trainer, "Failed", time.strftime(TIME_FORMAT, time.gmtime()))
    school.cluster.delete(school.cluster.objects["Pod", trainer])
    school.cluster.create({"kind": "Event", "metadata": {}, "reason": "DeadlineExceeded"})
    for _ in range(3):
        school.reconcile()
    assert trainer in school.running()

    school.restart(RELEASE.model_copy(update={"job_deadline_seconds": 99}))
    school.reconcile()
    assert school.names("Job") == []
    for _ in range(2):
        school.reconcile()
    assert [job["spec"]["activeDeadlineSeconds"] for job in school.cluster.list("Job")] == [99, 99]


def test_a_job_past_its_backoff_limit_stays_for_a_while(founded, monkeypatch):
    school, trainer, now = founded[0], f"{NAME}-1-trainer", time.time()
    school.apply_round(1)
    school.reconcile()
    school.end_job(trainer, "Failed", time.strftime(TIME_FORMAT, time.gmtime(now)), exitCode=1)
    settle([school], 2)
    assert school.condition("JobHealthy")["reason"] == "Crashed"
    monkeypatch.setattr(time, "time", lambda: now + 301)
    for _ in range(2):
        school.reconcile()
    assert school.running() == [trainer]


def test_new_values_reach_the_results(schools):
    for school in schools:
        school.apply_terms(rules={"maxRounds": 1})
        school.apply_round(1)
    settle(schools, 20)
    pod = RELEASE.results_pod | {"spec": {"nodeSelector": {"kind": "small"}}}
    schools[0].restart(RELEASE.model_copy(update={"results_pod": pod}))
    schools[0].reconcile()
    assert [each["spec"]["template"] for each in schools[0].cluster.list("Deployment")] == [pod]


def test_an_unexpected_error_is_shown_and_outlasted(founded, monkeypatch):
    school = founded[0]
    school.apply_round(1)
    with monkeypatch.context() as patch:
        patch.setattr("fedkg.kube.objects.job", lambda *_: 1 / 0)
        assert school.reconcile() == 3
    assert school.status()["phase"] == "Blocked"
    assert "ZeroDivisionError" in school.condition("Reconciled")["message"]
    school.reconcile()
    assert school.condition("Reconciled")["status"] == "True"
    assert school.running() == [f"{NAME}-1-trainer"]


@pytest.mark.parametrize("failure", [LedgerUnreachable, CredentialRefused])
def test_a_ledger_failure_is_told_once_and_clears(founded, failure):
    def connect():
        raise failure("the peer said no")

    school = founded[0]
    school.restart(connect=connect)
    settle([school], 3)
    warnings = [event for event in school.cluster.list("Event") if event["type"] == "Warning"]
    assert [(event["reason"], event["message"]) for event in warnings] == [
        (failure.__name__, "the peer said no")
    ]
    assert school.status()["phase"] == "Blocked"

    school.restart()
    school.reconcile()
    assert school.condition("LedgerReady")["status"] == "True"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"members": [*MEMBERS, "west"]}, "No store is set for west"),
        ({"novelty": 1}, "spec.novelty. Upgrade"),
    ],
)
def test_terms_that_the_release_cannot_serve_are_not_approved(schools, change, words):
    school = schools[0]
    school.apply_terms(**change)
    school.reconcile()
    assert words in school.status()["message"]
    assert read_view(school.runner.ledger)["approvals"] == {}
