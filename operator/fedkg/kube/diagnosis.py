"""Name what keeps a Job from working."""

from collections.abc import Callable

from fedkg.kube.objects import ROLE
from fedkg.kube.report import report_of
from fedkg.kube.resources import Object
from fedkg.kube.trouble import MAX_MESSAGE, Trouble

NO_ROOM = ("Unschedulable", "FailedCreate")
_STARTING = ("ContainerCreating", "PodInitializing")
# A pod that is warming up fails its probe, and one that waited for a node keeps the event.
_PASSING_EVENTS = ("Unhealthy", "FailedScheduling")
_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")


def job_trouble(
    job: Object, pods: list[Object], warnings: Callable[[Object], list[Object]]
) -> Trouble | None:
    """`pods` are the Job's. `warnings` gives an object's Events, which alone tell of a mount or a quota."""
    if not pods:
        return _latest(warnings(job))
    *earlier, pod = sorted(pods, key=lambda each: each["metadata"]["creationTimestamp"])
    status = pod["status"]
    if status["phase"] == "Succeeded" or any(each["ready"] for each in status.get("containerStatuses", [])):
        return None
    if status["phase"] == "Pending" and (trouble := _waiting(pod) or _latest(warnings(pod))):
        return trouble
    # The last failure stands until another pod is ready.
    return next(filter(None, map(_failure, reversed([*earlier, pod]))), None)


def _waiting(pod: Object) -> Trouble | None:
    for condition in pod["status"].get("conditions", []):
        if condition.get("reason") == "Unschedulable":
            return Trouble("Unschedulable", _text(condition))
    for container in pod["status"].get("containerStatuses", []):
        waiting = container["state"].get("waiting", {})
        if waiting.get("reason") in _PULL_FAILURES:
            return Trouble(
                "ImagePullFailed", f"The image {container['image']} cannot be pulled: {_text(waiting)}"
            )
        if waiting and waiting["reason"] not in _STARTING:
            return Trouble(waiting["reason"], _text(waiting))
    return None


def _failure(pod: Object) -> Trouble | None:
    metadata = pod["metadata"]
    for container in pod["status"].get("containerStatuses", []):
        ended = container["state"].get("terminated")
        if not ended or ended["exitCode"] == 0 or "deletionTimestamp" in metadata:
            continue
        if ended.get("reason") == "OOMKilled":
            values = "committee" if metadata["labels"][ROLE] == "committee" else "trainer"
            cure = f"Raise jobs.resources.limits.memory, or that of jobs.{values}."
            return Trouble("OutOfMemory", f"The pod {metadata['name']} ran out of memory. {cure}")
        return report_of(pod).trouble or Trouble(
            "Crashed",
            f"The pod {metadata['name']} ended with exit status {ended['exitCode']}. Its log has the cause.",
        )
    return None


def _latest(events: list[Object]) -> Trouble | None:
    telling = (event for event in events if event["reason"] not in _PASSING_EVENTS)
    latest = max(telling, key=lambda event: event.get("lastTimestamp") or "", default=None)
    return Trouble(latest["reason"], _text(latest)) if latest else None


def _text(report: Object) -> str:
    return str(report.get("message", report["reason"]))[:MAX_MESSAGE]
