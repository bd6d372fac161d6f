"""Build the objects that the operator applies. Pure, and every name follows from the inputs."""

from copy import deepcopy

from fedkg.kube.release import Release
from fedkg.kube.resources import API_VERSIONS, Condition, Object, RoundSpec
from fedkg.kube.roles import Duty
from fedkg_chaincode.rules.records import Head
from fedkg_chaincode.rules.state import digest

LABEL = "fedkg.io/federation"
ROLE, ROUND = "fedkg.io/role", "fedkg.io/round"
CHECKSUM = "fedkg.io/checksum"


def job(owner: Object, release: Release, duty: Duty, head: Head) -> Object:
    """A round's Jobs belong to its FederationRound, and the completion to the Federation."""
    suffix: str = duty.role
    if duty.role == "complete":
        suffix += f"-{head['step']}"
    elif duty == Duty("trainer", head["round"]) and head["attempt"] > 1:
        suffix += f"-{head['attempt']}"
    labels = {LABEL: release.name, ROLE: duty.role, ROUND: str(duty.round)}
    pod = deepcopy(release.job_pods[duty.role])
    pod["metadata"]["labels"] |= labels
    pod["spec"]["containers"][0]["args"] = [duty.role, str(duty.round)]
    spec = {
        "activeDeadlineSeconds": release.job_deadline_seconds,
        "backoffLimit": release.job_backoff_limit,
        # An eviction is not the Job's failure. With a policy, a pod is also gone before the next one starts.
        "podFailurePolicy": {
            "rules": [
                {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}
            ]
        },
        "template": pod,
    }
    return _owned(owner, "Job", suffix, labels, spec)


def duty_of(job: Object) -> Duty | None:
    """None for a Job of release 0.1.0."""
    labels = job["metadata"]["labels"]
    return Duty(labels[ROLE], int(labels[ROUND])) if ROLE in labels else None


def results_deployment(federation: Object, release: Release) -> Object:
    """An idle pod on the member's volume, for `kubectl exec` to copy the results from."""
    spec = {
        "selector": {"matchLabels": release.results_pod["metadata"]["labels"]},
        # The volume may attach to one node at a time.
        "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
        "template": release.results_pod,
    }
    return _owned(federation, "Deployment", "results", {LABEL: release.name}, spec)


def following_round(federation: Object, previous: RoundSpec, number: int) -> Object:
    spec = previous.model_copy(update={"round": number}).model_dump(by_alias=True)
    return _owned(federation, "FederationRound", str(number), {LABEL: previous.federation}, spec)


def is_current(found: Object | None, wanted: Object) -> bool:
    """Whether `wanted` is what was last applied. The API server's defaults hide that from a comparison."""
    applied = found and found["metadata"].get("annotations", {}).get(CHECKSUM)
    return bool(applied == wanted["metadata"]["annotations"][CHECKSUM])


def event(subject: Object, condition: Condition, now: str, warning: bool) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"generateName": f"{subject['metadata']['name']}."},
        "involvedObject": _reference(subject) | {"namespace": subject["metadata"]["namespace"]},
        "type": "Warning" if warning else "Normal",
        "reason": condition.reason,
        "message": condition.message,
        "source": {"component": "fedkg"},
        "firstTimestamp": now,
        "lastTimestamp": now,
    }


def _owned(owner: Object, kind: str, suffix: str, labels: dict[str, str], spec: Object) -> Object:
    metadata = {
        "name": f"{owner['metadata']['name']}-{suffix}",
        "labels": labels,
        "annotations": {CHECKSUM: digest([owner["metadata"]["uid"], repr(spec)])[:16]},
        "ownerReferences": [_reference(owner) | {"controller": True}],
    }
    return {"apiVersion": API_VERSIONS[kind], "kind": kind, "metadata": metadata, "spec": spec}


def _reference(body: Object) -> Object:
    metadata = body["metadata"]
    return {
        "apiVersion": body["apiVersion"],
        "kind": body["kind"],
        "name": metadata["name"],
        "uid": metadata["uid"],
    }
