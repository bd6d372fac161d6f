import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.kube.diagnosis import job_trouble
from fedkg.kube.objects import ROLE
from fedkg.kube.report import Report
from fedkg.kube.trouble import Trouble

JOB = {"metadata": {"uid": "job"}}
MOUNT = {"reason": "FailedMount", "message": 'secret "keys" not found'}


def pod(phase="Running", ready=False, **container):
    statuses = [{"ready": ready, "image": "worker:1", "state": {"running": {}}, **container}]
    metadata = {"name": "pod", "labels": {ROLE: "trainer"}, "creationTimestamp": ""}
    return {"metadata": metadata, "status": {"phase": phase, "containerStatuses": statuses}}


def crashed(**ending):
    return pod("Failed", state={"terminated": {"exitCode": 1, **ending}})


@pytest.mark.parametrize(
    ("pods", "warnings", "reason"),
    [
        ([pod(ready=True)], [MOUNT], None),
        ([pod("Pending", state={"waiting": {"reason": "ContainerCreating"}})], [], None),
        ([pod("Pending", state={"waiting": {"reason": "ContainerCreating"}})], [MOUNT], "FailedMount"),
        ([pod("Pending", state={"waiting": {"reason": "ImagePullBackOff"}})], [], "ImagePullFailed"),
        ([crashed(reason="OOMKilled")], [], "OutOfMemory"),
        ([crashed(reason="OOMKilled"), pod()], [], "OutOfMemory"),
        ([crashed(reason="OOMKilled"), pod(ready=True)], [], None),
        ([crashed(message=Report(trouble=Trouble("BadGraph", "row 3")).model_dump_json())], [], "BadGraph"),
        ([crashed()], [], "Crashed"),
        ([], [{"reason": "FailedCreate", "message": "exceeded quota"}], "FailedCreate"),
        ([pod("Failed")], [], None),
        ([pod("Pending")], [{"reason": "Unhealthy", "message": "Readiness probe failed"}], None),
    ],
)
def test_the_cause_is_named(pods, warnings, reason):
    trouble = job_trouble(JOB, pods, lambda _: warnings)
    assert (trouble and trouble.reason) == reason


@given(st.text() | st.sampled_from(["[]", "null", "{}", '{"reason": "only"}']))
def test_any_other_termination_message_is_a_crash(message):
    assert job_trouble(JOB, [crashed(message=message)], lambda _: []).reason == "Crashed"


def test_what_an_error_quotes_from_a_file_is_left_out():
    assert (
        Trouble.of(InputError("graph.csv: row 3 is ragged.\n  Algebra, Calculus")).message
        == "graph.csv: row 3 is ragged."
    )
