"""Name what keeps a Job from working."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from fedkg.kube.cluster import Object
from fedkg.ledger.interface import CredentialRefused, LedgerError
from fedkg.store.interface import AccessDenied, StoreError
from fedkg.store.weights import Unusable

MAX_MESSAGE = 600
# The most particular first.
_REASONS: list[tuple[type[Exception], str]] = [
    (CredentialRefused, "CredentialRefused"),
    (AccessDenied, "StoreAccessDenied"),
    (LedgerError, "LedgerUnreachable"),
    (StoreError, "StoreUnreachable"),
    (Unusable, "ModelUnavailable"),
]
_STARTING = ("ContainerCreating", "PodInitializing", "CrashLoopBackOff")
# A pod that is warming up fails its probe, and one that waited for a node keeps the event.
_PASSING_EVENTS = ("Unhealthy", "FailedScheduling")
_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")


@dataclass(frozen=True)
class Trouble:
    reason: str
    message: str

    @classmethod
    def of(cls, error: Exception, otherwise: str = "BadConfiguration") -> "Trouble":
        """Later lines of a message may quote a member's file, which must not reach status or logs."""
        reason = next((reason for kind, reason in _REASONS if isinstance(error, kind)), otherwise)
        return cls(reason, str(error).partition("\n")[0][:MAX_MESSAGE])

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def job_trouble(
    job: Object, pods: list[Object], warnings: Callable[[Object], list[Object]]
) -> Trouble | None:
    """`warnings` gives an object's Warning events, which alone tell of a mount or a quota that fails."""
    live = [pod for pod in pods if pod["status"]["phase"] in ("Pending", "Running")]
    if not live:
        return None if pods else _latest(warnings(job))
    pod = live[0]
    for condition in pod["status"].get("conditions", []):
        if condition.get("reason") == "Unschedulable":
            return Trouble("Unschedulable", condition["message"][:MAX_MESSAGE])
    for container in pod["status"].get("containerStatuses", []):
        if not container["ready"] and (trouble := _container_trouble(container)):
            return trouble
    return _latest(warnings(pod)) if pod["status"]["phase"] == "Pending" else None


def pods_of(job: Object, pods: list[Object]) -> list[Object]:
    owner = job["metadata"]["uid"]
    return [
        pod for pod in pods if pod["metadata"]["labels"].get("batch.kubernetes.io/controller-uid") == owner
    ]


def _container_trouble(container: Object) -> Trouble | None:
    waiting = container["state"].get("waiting", {})
    if waiting.get("reason") in _PULL_FAILURES:
        return Trouble(
            "ImagePullFailed", f"The image {container['image']} cannot be pulled: {_text(waiting)}"
        )
    if waiting and waiting["reason"] not in _STARTING:
        return Trouble(waiting["reason"], _text(waiting))
    ended = container["state"].get("terminated") or container.get("lastState", {}).get("terminated")
    if not ended or ended["exitCode"] == 0:
        return None
    if ended.get("reason") == "OOMKilled":
        return Trouble("OutOfMemory", "The Job ran out of memory. Raise jobs.resources.limits.memory.")
    try:
        return Trouble(**json.loads(ended.get("message", "")))
    except (ValueError, TypeError):
        return Trouble(
            "Crashed", f"The Job ended with exit status {ended['exitCode']}. Its log has the cause."
        )


def _latest(events: list[Object]) -> Trouble | None:
    telling = (event for event in events if event["reason"] not in _PASSING_EVENTS)
    latest = max(telling, key=lambda event: event.get("lastTimestamp") or "", default=None)
    return Trouble(latest["reason"], _text(latest)) if latest else None


def _text(report: Object) -> str:
    return str(report.get("message", report["reason"]))[:MAX_MESSAGE]
