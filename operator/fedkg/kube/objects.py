"""Build the objects that the operator creates. Pure, and every name follows from the inputs."""

from copy import deepcopy

from fedkg.kube.cluster import Object
from fedkg.kube.release import Release
from fedkg.kube.resources import Condition, RoundSpec
from fedkg.manifest.document import API_VERSION
from fedkg_chaincode.rules.state import digest

LABEL = "fedkg.io/federation"


def worker_job(federation: Object, release: Release) -> Object:
    """Trains, scores and aggregates. It stays from round to round, because starting torch takes seconds."""
    version = digest([release.job_pod, release.job_deadline_seconds])[:8]
    return _job(federation, release, f"worker-{version}", "rounds")


def completion_job(federation: Object, release: Release, step: int) -> Object:
    version = digest([release.job_pod, release.job_deadline_seconds])[:8]
    return _job(federation, release, f"complete-{step}-{version}", "complete")


def results_deployment(federation: Object, release: Release) -> Object:
    """An idle pod on the member's volume, for `kubectl exec` to copy the results from."""
    selector = {"matchLabels": release.results_pod["metadata"]["labels"]}
    spec = {"selector": selector, "template": release.results_pod}
    return _owned(federation, "apps/v1", "Deployment", "results") | {"spec": spec}


def following_round(federation: Object, previous: RoundSpec, number: int) -> Object:
    spec = previous.model_copy(update={"round": number}).model_dump(by_alias=True)
    return _owned(federation, API_VERSION, "FederationRound", str(number)) | {"spec": spec}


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


def _job(federation: Object, release: Release, suffix: str, command: str) -> Object:
    pod = deepcopy(release.job_pod)
    pod["metadata"]["labels"][LABEL] = release.name
    pod["spec"]["containers"][0]["args"] = [command]
    spec = {
        "activeDeadlineSeconds": release.job_deadline_seconds,
        # Past a backoff limit Kubernetes deletes the pod, and the cause of its failures with it.
        "backoffLimit": 1_000_000,
        "podReplacementPolicy": "Failed",
        "template": pod,
    }
    return _owned(federation, "batch/v1", "Job", suffix) | {"spec": spec}


def _owned(federation: Object, api_version: str, kind: str, suffix: str) -> Object:
    name = federation["metadata"]["name"]
    metadata = {
        "name": f"{name}-{suffix}",
        "labels": {LABEL: name},
        "ownerReferences": [_reference(federation) | {"controller": True}],
    }
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata}


def _reference(body: Object) -> Object:
    metadata = body["metadata"]
    return {
        "apiVersion": body["apiVersion"],
        "kind": body["kind"],
        "name": metadata["name"],
        "uid": metadata["uid"],
    }
