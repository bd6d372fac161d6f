"""The rounds run on, whatever is done to the cluster. The audit at the end shows that they ran right.

A round takes eight starts of torch, so several faults share one.
"""

import json
import time

import pytest

from fedkg.ledger.reading import read_view
from tests.e2e.cluster import CHART
from tests.e2e.schools import DOCTOR, ENDLESS, MEMBERS, NAME, amend_terms, at_once, is_ready

ACCELERATOR = "example.org/accelerator"


@pytest.fixture(scope="module")
def held(schools):
    """The number of a round that stays open, because the last member has suspended its part in it."""
    number = schools.head()["round"]
    at_once(lambda school: school.apply_round(number, suspend=school is schools[-1]), schools)

    def is_holding():
        view = read_view(schools.ledger)
        return set(view["round"]["due"]) - set(view["acted"]) == {schools[-1].namespace}

    schools[0].wait(is_holding, "the round to stand still")
    return number


def assert_goes_on(schools):
    """The deadlines are long, so a round ends only if every member does its part."""
    assert set(schools.finish_round()["stated_samples"]) == set(MEMBERS)


def uids_of_jobs(school):
    return {name: job["metadata"]["uid"] for name, job in school.jobs().items()}


def test_the_next_trainer_waits_warm_and_a_suspended_member_runs_nothing(schools, held):
    for school in schools[:-1]:
        school.wait_for_ready(f"{NAME}-{held + 1}-trainer")
        (owner,) = school.jobs()[f"{NAME}-{held + 1}-trainer"]["metadata"]["ownerReferences"]
        assert owner["name"] == f"{NAME}-{held + 1}"
    assert schools[-1].status()["phase"] == "Suspended"
    assert not schools[-1].working()


def test_a_waiting_jobs_pod_is_deleted(schools, held):
    victim, job = schools[2], f"{NAME}-{held + 1}-trainer"
    jobs, pod = uids_of_jobs(victim), victim.wait_for_ready(job)
    victim.kubectl("delete", "pod", pod["metadata"]["name"])
    victim.wait_for_ready(job)
    assert uids_of_jobs(victim) == jobs


def test_a_round_is_deleted_and_applied_again(schools, held):
    victim = schools[0]
    victim.kubectl("delete", "fedround", f"{NAME}-{held}")
    victim.wait_for_phase("Idle")
    victim.wait(lambda: not victim.working(), "the Jobs to end")
    assert max(each["spec"]["round"] for each in victim.get("fedrounds")) < held


def test_a_release_is_upgraded_in_mid_round_to_jobs_that_must_take_turns(schools, held):
    """The node has one accelerator, and both of the member's Jobs ask for it."""
    victim, committee = schools[0], f"{NAME}-{held}-committee"
    victim.apply_round(held)
    victim.wait(lambda: committee in victim.jobs(), "the committee")
    capacity = json.dumps({"status": {"capacity": {ACCELERATOR: "1"}}})
    schools.cluster.kubectl("patch", "node", "node", "--subresource=status", "--patch", capacity)
    limits = f"jobs.resources.limits={json.dumps({ACCELERATOR: 1})}"
    victim.helm("upgrade", NAME, CHART, "--reuse-values", "--set-json", limits)

    victim.wait(lambda: ACCELERATOR in str(victim.wait_for_ready(committee)["spec"]), "the new values")
    victim.wait(lambda: "Unschedulable" in str(victim.pods("worker")), "the next trainer to await its turn")
    assert victim.status()["phase"] == "Running"


def test_an_unreachable_ledger_is_named_and_outlasted(schools, held):
    victim = schools[1]
    victim.kubectl("scale", f"statefulset/{NAME}-peer", "--replicas=0")
    assert victim.home.settings.internal_host in victim.wait_for_reason("LedgerUnreachable")["message"]
    assert "LedgerUnreachable" in victim.kubectl("describe", "fed", NAME)
    with pytest.raises(RuntimeError, match=r"FAIL  peer: .*\n +Cure: Run `fedkg consortium sync`"):
        victim.shell(DOCTOR)
    with pytest.raises(RuntimeError, match=f"FAIL  peer of {victim.namespace}: "):
        schools[2].shell(DOCTOR)
    victim.kubectl("scale", f"statefulset/{NAME}-peer", "--replicas=1")
    victim.wait_for_phase("Running")


def test_the_api_server_is_restarted(schools, held):
    schools.cluster.restart_api_server()
    assert schools.head()["round"] == held
    schools[-1].apply_round(held, suspend=False)
    schools[-1].wait_for_phase("Running")


def test_an_operator_is_killed_in_each_phase(schools, held):
    """Another in each, because the phases follow faster than a pod starts."""
    victims = dict(zip(["aggregate", "train", "reveal", "score"], schools, strict=True))
    jobs = uids_of_jobs(victims["reveal"])
    while victims:
        processes = {phase: running_operator(school) for phase, school in victims.items()}
        while processes:
            head = schools.wait_for_head(lambda head, due=processes: head["phase"] in due, "a phase")
            schools.cluster.kill(processes.pop(head["phase"]))
            if schools.head()["step"] == head["step"]:
                del victims[head["phase"]]
    assert_goes_on(schools)
    assert uids_of_jobs(schools[2]).items() >= {
        (name, uid) for name, uid in jobs.items() if f"-{held}-" in name
    }


def running_operator(school):
    def find():
        (pod,) = school.pods("operator")
        return is_ready(pod) and school.cluster.process_of(pod)

    return school.wait(find, "the operator")


def test_the_others_go_on_when_one_institution_is_uninstalled(schools, held):
    *others, leaver = schools
    began = time.monotonic()
    assert_goes_on(schools)
    # No phase of the others may pass this deadline, however busy the machine is.
    seconds = max(20, round(1.5 * (time.monotonic() - began)))
    amend_terms(schools, **ENDLESS, workSeconds=seconds, revealSeconds=seconds)
    leaver.helm("uninstall", NAME, "--wait")

    def went_on_without_it():
        record = schools.finish_round()
        return record["model"] and record["standings"][leaver.namespace]["away_since"]

    leaver.wait(went_on_without_it, "a round without this member")
    # The others pause, or they would run round after round while it comes back.
    number = schools.head()["round"]
    at_once(lambda school: school.apply_round(number, suspend=True), others)
    leaver.wait(lambda: not any(map(is_ready, leaver.pods("worker"))), "its Jobs to stop")
    leaver.consortium("sync")
    leaver.wait(lambda: leaver.namespace in read_view(schools.ledger)["returned"], "its return")
    at_once(lambda school: school.apply_round(number, suspend=False), others)
    amend_terms(schools, **ENDLESS, workSeconds=1800, revealSeconds=120)
