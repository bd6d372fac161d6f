"""The rounds run on, whatever is done to the cluster. The audit at the end shows that they ran right."""

import json

import pytest

from fedkg.ledger.reading import read_view
from tests.e2e.cluster import CHART
from tests.e2e.schools import DOCTOR, ENDLESS, MEMBERS, NAME


@pytest.fixture(scope="module", autouse=True)
def running(schools):
    for release in schools:
        release.apply_round(schools.head()["round"])
    assert_goes_on(schools)


@pytest.fixture
def held(schools):
    """The number of a round that stays open, because the last member has suspended its part in it."""
    brake = schools[-1]

    def suspend(value):
        patch = json.dumps({"spec": {"suspend": value}})
        latest = max(each["spec"]["round"] for each in brake.get("fedrounds"))
        brake.kubectl("patch", "fedround", f"{NAME}-{latest}", "--type=merge", "--patch", patch)

    def is_holding():
        suspend(True)
        if brake.status()["phase"] != "Suspended" or brake.pods("worker"):
            return None
        view = read_view(schools.ledger)
        awaited = set(view["round"]["due"]) - set(view["acted"])
        return awaited == {brake.namespace} and view["head"]["phase"] != "reveal" and view["head"]["round"]

    number = brake.wait(is_holding, "the round to stand still")
    yield number
    assert schools.head()["round"] == number
    suspend(False)
    assert_goes_on(schools)


def is_ready(pod):
    return any(container["ready"] for container in pod["status"].get("containerStatuses", []))


def jobs_of(release):
    return [job["metadata"]["uid"] for job in release.get("jobs")]


def assert_goes_on(schools, rounds_ahead=0):
    """The deadlines are long, so a round ends only if every member does its part."""
    assert set(schools.finish_round(rounds_ahead)["stated_samples"]) == set(MEMBERS)
    assert [len(jobs_of(release)) for release in schools] == [1] * len(MEMBERS)


@pytest.mark.parametrize("phase", ["train", "score", "reveal", "aggregate"])
def test_the_operator_is_killed(schools, phase):
    victim = schools[1]
    jobs = jobs_of(victim)

    def kill_within_the_phase():
        (pod,) = victim.pods("operator")
        if not is_ready(pod) or not (process := schools.cluster.process_of(pod)):
            return False
        head = schools.wait_for_head(lambda head: head["phase"] == phase, phase)
        schools.cluster.kill(process)
        return schools.head()["step"] == head["step"]

    victim.wait(kill_within_the_phase, f"a kill in the {phase} phase")
    # The last aggregate may have been sent already, so only the next round shows that the operator is back.
    assert_goes_on(schools, rounds_ahead=int(phase == "aggregate"))
    assert jobs_of(victim) == jobs


def test_a_trainers_pod_is_deleted(schools):
    victim = schools[2]
    jobs, (pod,) = jobs_of(victim), victim.pods("worker")
    schools.wait_for_head(lambda head: head["phase"] == "train", "training")
    victim.kubectl("delete", "pod", pod["metadata"]["name"])
    victim.wait(lambda: [each for each in victim.pods("worker") if is_ready(each)], "another pod")
    assert_goes_on(schools)
    assert jobs_of(victim) == jobs
    assert len(victim.pods("worker")) == 1


def test_the_api_server_is_restarted(schools):
    schools.cluster.restart_api_server()
    assert_goes_on(schools, rounds_ahead=1)


def test_a_round_is_deleted_and_applied_again(schools, held):
    victim = schools[0]
    victim.kubectl("delete", "fedround", f"{NAME}-{held}")
    victim.wait_for_phase("Idle")
    victim.wait(lambda: not victim.get("jobs"), "the Job to end")
    assert f"{NAME}-{held} " not in victim.kubectl("get", "fedrounds")

    victim.apply_round(held)
    victim.wait_for_phase("Running")


def test_the_crds_and_a_release_are_upgraded_in_mid_round(schools, held):
    victim = schools[0]
    crds = schools.cluster.folder / "crds.yaml"
    crds.write_text(schools.cluster.helm("show", "crds", CHART))
    schools.cluster.kubectl("apply", "--server-side", "--force-conflicts", "--filename", crds)

    tolerations = 'jobs.tolerations=[{"key": "nvidia.com/gpu", "operator": "Exists"}]'
    victim.helm("upgrade", NAME, CHART, "--reuse-values", "--set-json", tolerations, "--wait")

    def has_the_new_job():
        jobs = victim.get("jobs")
        assert len(jobs) <= 1
        return jobs and "tolerations" in jobs[0]["spec"]["template"]["spec"]

    victim.wait(has_the_new_job, "a Job with the new values")


def test_an_unreachable_ledger_is_named_and_outlasted(schools):
    victim = schools[1]
    victim.kubectl("scale", f"statefulset/{NAME}-peer", "--replicas=0")
    assert victim.home.settings.address("peer") in victim.wait_for_reason("LedgerUnreachable")["message"]
    assert "LedgerUnreachable" in victim.kubectl("describe", "fed", NAME)
    with pytest.raises(RuntimeError, match=r"FAIL  peer: .*\n +Cure: Run `fedkg consortium sync`"):
        victim.shell(DOCTOR)
    victim.kubectl("scale", f"statefulset/{NAME}-peer", "--replicas=1")
    assert_goes_on(schools, rounds_ahead=1)


def test_finished_rounds_are_pruned(schools):
    def finished():
        return [each for each in schools[0].get("fedrounds") if "model" in each["status"]]

    schools.wait_for_head(lambda head: head["round"] > 7, "more rounds than are kept")
    schools[0].wait(lambda: len(finished()) <= 5, "pruning")
    assert f"{NAME}-1 " not in schools[0].kubectl("get", "fedrounds")


def test_the_others_go_on_when_one_institution_is_uninstalled(schools):
    leaver = schools[-1]
    schools.amend_terms(**ENDLESS, workSeconds=20, revealSeconds=20)
    leaver.helm("uninstall", NAME, "--wait")

    def went_on_without_it():
        record = schools.finish_round()
        return record["model"] and leaver.namespace not in record["stated_samples"]

    leaver.wait(went_on_without_it, "a round without this member")
    leaver.wait_for("jobs", "--all", "--for=condition=Complete")

    leaver.consortium("sync")
    schools.amend_terms(**ENDLESS)
    leaver.wait(lambda: set(schools.finish_round()["stated_samples"]) == set(MEMBERS), "its return")
    assert_goes_on(schools)
