"""Four releases are installed, agree on terms and run one round."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fedkg.ledger.reading import read_round
from tests.e2e.cluster import example
from tests.e2e.schools import ENDLESS, MEMBERS, NAME


def test_helm_test_reaches_the_ledger_and_every_store(schools):
    with ThreadPoolExecutor() as pool:
        logs = list(pool.map(lambda release: release.helm("test", NAME, "--logs"), schools))
    for release, said in zip(schools, logs, strict=True):
        assert "The ledger answers" in said
        assert f"The store of {release.namespace} takes writes" in said
        assert said.count("answers reads") == len(MEMBERS) - 1


def test_status_names_the_field_in_which_terms_differ(schools):
    *agreeing, dissenter = schools
    for release in agreeing:
        release.apply_terms(**ENDLESS)
    dissenter.apply_terms(**ENDLESS, maxAttempts=7)

    message = schools[0].wait_for_reason("TermsDiffer")["message"]
    assert dissenter.namespace in message
    assert "rules.maxAttempts: 3 here, 7 there" in message

    dissenter.apply_terms(**ENDLESS)
    for release in schools:
        status = release.wait_for_phase("Idle")
        assert status["members"] == sorted(MEMBERS)
        assert f"Apply the FederationRound {NAME}-1" in status["message"]
        assert release.get("jobs") == []


def test_a_round_waits_for_whoever_has_not_applied_it(schools):
    *prompt, late = schools
    for release in prompt:
        release.apply_round(1, untilConverged=False)

    def awaiting_the_late_one():
        status = schools[0].get("fedround", f"{NAME}-1")["status"]
        return status.get("awaiting") == [late.namespace] and status

    status = schools[0].wait(awaiting_the_late_one, "all updates but one")
    assert status["phase"] == "Training"
    assert "Trainer" in status["role"]
    assert status["deadline"].replace("T", " ").removesuffix("Z") in status["message"]
    assert late.get("jobs") == []


def test_one_applied_round_runs_and_no_more(schools):
    schools[-1].apply_round(1, untilConverged=False)
    for release in schools:
        release.wait_for(f"fedround/{NAME}-1", "--for=condition=Finished")
        release.wait(lambda release=release: not release.get("jobs"), "the Job to end")

    record = read_round(schools.ledger, 1)
    for release in schools:
        (resource,) = release.get("fedrounds")
        status = resource["status"]
        assert status["phase"] == "Aggregated"
        assert status["observedGeneration"] == resource["metadata"]["generation"]
        assert status["weightChange"] == record["model"]["change"] / 1e6
        assert status["model"] in [f"{each['store']}/{each['key']}" for each in record["model"]["addresses"]]
        assert [each["reason"] for each in status["verdicts"]] == [
            each["reason"] for each in record["verdicts"]
        ]
        assert "Aggregated" in release.kubectl("events", "--for", f"fedround/{NAME}-1")
    assert schools.head()["round"] == 2


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        ("federation.yaml", {"members": ["alone"]}, "should have at least 2 items"),
        ("federation.yaml", {"members": ["twin", "twin"]}, 'Duplicate value: "twin"'),
        (
            "federation.yaml",
            {"relations": [{"name": "r", "acyclic": True, "symmetric": True}]},
            "a relation cannot be both acyclic and symmetric",
        ),
        ("federation.yaml", {"rules": {"maxRounds": 0}}, "should be greater than or equal to 1"),
        ("federation.yaml", {"rules": {"maxRound": 3}}, 'unknown field "spec.rules.maxRound"'),
        ("federation.yaml", {"seed": 5}, "cannot change, because the shared weights depend on it"),
        (
            "federation.yaml",
            {"model": {"width": 8}},
            "cannot change, because the shared weights depend on it",
        ),
        ("round.yaml", {"round": 2}, "cannot change; apply another FederationRound"),
        (
            "round.yaml",
            {"federation": "other"},
            "the name must be the federation's name, a hyphen and the round",
        ),
    ],
)
def test_the_api_server_refuses_in_plain_words(schools, file, change, words):
    manifest = example(file)
    manifest["spec"] |= change
    with pytest.raises(RuntimeError, match=words):
        schools[0].apply(manifest)


def test_a_federation_that_no_release_serves_says_so(schools):
    stray = example("federation.yaml") | {"metadata": {"name": "stray"}}
    schools[0].apply(stray)
    assert "No operator has taken this up" in schools[0].kubectl("get", "fed", "stray")
    schools[0].kubectl("delete", "fed", "stray")
