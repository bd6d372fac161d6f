"""Four institutions found a consortium, late and behind a proxy. They agree on terms and run one round."""

import json
import time
from base64 import b64decode
from datetime import datetime

import grpc
import pytest

from fedkg.ledger.reading import read_round, read_view
from fedkg.store.interface import AccessDenied, StoreUnreachable
from fedkg.store.s3 import S3Store
from tests.e2e.cluster import VERSION, example
from tests.e2e.schools import DOCTOR, ENDLESS, MEMBERS, NAME, at_once, terms


def test_the_doctor_finds_all_well(schools):
    for said in at_once(lambda school: school.shell(DOCTOR), schools):
        assert "FAIL" not in said
        assert said.count("has a leader") == len(MEMBERS)
        assert said.count("our peer reaches it") == len(MEMBERS) - 1
        assert f"version {VERSION} (sequence 1) is in force" in said
        assert "ok    graph" in said


def test_helm_test_reaches_the_ledger_and_every_store(schools):
    logs = at_once(lambda release: release.helm("test", NAME, "--logs"), schools)
    for release, said in zip(schools, logs, strict=True):
        assert "ledger: The federation is not founded yet" in said
        assert f"store of {release.namespace}: it takes writes" in said
        assert said.count("answers reads") == len(MEMBERS) - 1


def test_no_private_key_has_left_its_owner(schools):
    def is_within(key, text):
        return key.read_text().splitlines()[1] in text

    held = {
        school: "".join(
            b64decode(entry).decode()
            for secret in school.get("secrets", "--field-selector=type=Opaque")
            for entry in secret["data"].values()
        )
        for school in schools
    }
    sent = "".join(path.read_text() for path in schools[0].folder.glob("*.yaml"))
    sent += schools[0].home.charter.genesis.decode("latin-1")
    assert "PRIVATE KEY" not in sent
    for owner in schools:
        for key in owner.folder.glob("keys/*/keystore/key.pem"):
            stays_at_home = key.parts[-3] in ("ca", "tls-ca", "admin", "chaincode-client")
            assert [each for each in schools if is_within(key, held[each])] == (
                [] if stays_at_home else [owner]
            )


def test_the_graph_is_in_a_secret(schools):
    school = schools[0]
    graph = b64decode(school.get("secret", f"{NAME}-graph")["data"]["graph.csv"])
    assert graph == (school.folder / "graph.csv").read_bytes()
    assert [each for each in school.get("configmaps") if "graph" in each["metadata"]["name"]] == []


def test_a_store_is_read_by_members_and_written_by_its_owner(schools):
    owner, other = schools[0], schools[1]
    settings = other.config.stores[owner.namespace]
    key = (own := S3Store(owner.config.stores[owner.namespace])).put("kept", b"weights")
    assert S3Store(settings).get(key, 100) == b"weights"
    with pytest.raises(AccessDenied):
        S3Store(settings).put(key, b"changed")
    with pytest.raises(AccessDenied):
        S3Store(settings).delete(key)
    with pytest.raises(StoreUnreachable):
        S3Store(settings.model_copy(update={"client_certificate": None})).get(key, 100)
    own.delete(key)

    # SeaweedFS's gRPC port manages accounts. It must refuse a client that has no certificate.
    (pod,) = owner.pods("store")
    with (
        grpc.insecure_channel(f"{pod['status']['podIP']}:17052") as plain,
        pytest.raises(grpc.RpcError) as error,
    ):
        plain.unary_unary("/none/none")(b"", timeout=30)
    assert error.value.code() == grpc.StatusCode.UNAVAILABLE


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
        (
            "federation.yaml",
            {"relations": [{"name": "r"}]},
            "cannot change, because the shared weights depend on it",
        ),
        (
            "federation.yaml",
            {"model": {"encoder": "other"}},
            "cannot change, because the shared weights depend on it",
        ),
        (
            "round.yaml",
            {"federation": "other"},
            "the name must be the federation's name, a hyphen and the round",
        ),
    ],
)
def test_the_api_server_refuses_in_plain_words(schools, file, change, words):
    manifest = terms() if file == "federation.yaml" else example(file)
    manifest["spec"] |= change
    with pytest.raises(RuntimeError, match=words):
        schools[0].apply(manifest)


def test_a_federation_that_no_release_serves_says_so(schools):
    stray = example("federation.yaml") | {"metadata": {"name": "stray"}}
    schools[0].apply(stray)
    assert "No operator has taken this up" in schools[0].kubectl("get", "fed", "stray")
    schools[0].kubectl("delete", "fed", "stray")


def test_a_round_waits_for_whoever_has_not_applied_it(schools):
    schools.cluster.worker_image.result()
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


def test_a_round_owns_a_job_for_each_role_and_the_committee_waits_warm(schools):
    for school in schools[:-1]:
        school.wait_for_ready(f"{NAME}-1-committee")
        school.wait_for(f"job/{NAME}-1-trainer", "--for=condition=Complete")
        owner = school.get("fedround", f"{NAME}-1")["metadata"]["uid"]
        owners = {name: job["metadata"]["ownerReferences"][0]["uid"] for name, job in school.jobs().items()}
        assert owners == {f"{NAME}-1-trainer": owner, f"{NAME}-1-committee": owner}
        assert "Round 1: train." in school.kubectl("logs", f"job/{NAME}-1-trainer")
    assert read_view(schools.ledger)["head"]["phase"] == "train"


def test_one_applied_round_runs_and_no_more(schools):
    schools[-1].apply_round(1, untilConverged=False)
    schools.wait_for_head(lambda head: head["phase"] != "train", "scoring")
    opened = time.time()
    for release in schools:
        release.wait_for(f"fedround/{NAME}-1", "--for=condition=Finished")
        release.wait(lambda release=release: not release.working(), "the Jobs to end")
    for release in schools[:-1]:
        lines = map(json.loads, release.kubectl("logs", f"job/{NAME}-1-committee").splitlines())
        times = {each["message"]: datetime.fromisoformat(each["time"]).timestamp() for each in lines}
        assert times["Ready for round 1."] < opened
        assert {"Round 1: score.", "Round 1: aggregate."} <= times.keys()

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


def test_a_round_cannot_be_renumbered(schools):
    manifest = example("round.yaml")
    manifest["spec"]["round"] = 2
    with pytest.raises(RuntimeError, match="cannot change; apply another FederationRound"):
        schools[0].apply(manifest)


def test_a_rounds_jobs_go_with_it(schools):
    school = schools[1]
    assert school.pods("worker")
    school.kubectl("delete", "fedround", f"{NAME}-1")
    school.wait(lambda: not school.get("jobs") and not school.pods("worker"), "the Jobs to go")
