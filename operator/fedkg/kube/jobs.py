"""Bring a member's Jobs in line with those that it needs."""

import calendar
import time
from dataclasses import dataclass

from fedkg.kube import objects
from fedkg.kube.cluster import Cluster
from fedkg.kube.diagnosis import NO_ROOM, job_trouble
from fedkg.kube.report import report_of
from fedkg.kube.resources import TIME_FORMAT, Object, Results
from fedkg.kube.trouble import Trouble
from fedkg_chaincode.rules.records import View

PAUSE_SECONDS = 300
"""How long a Job that passed its backoff limit stays, with its pods' logs, before it is replaced."""
SCHEDULER_SECONDS = 15
"""The scheduler may take this long to notice that a pod has left."""
STARTING_SECONDS = 3
"""A pod or a Job that is younger is not searched for Events."""


@dataclass(frozen=True)
class JobState:
    trouble: Trouble | None = None
    completed: bool = False
    results: Results | None = None


class Jobs:
    """The Jobs and the pods that one reconcile sees."""

    def __init__(self, cluster: Cluster, jobs: list[Object], pods: list[Object]) -> None:
        self._cluster = cluster
        self._jobs = {job["metadata"]["name"]: job for job in jobs}
        self._pods = pods

    def run(self, wanted: list[Object], view: View, member: str) -> JobState:
        """`wanted` is in order of need. A Job that waits for its phase never keeps an earlier one out."""
        names = [each["metadata"]["name"] for each in wanted]
        unwanted = [
            job
            for name, job in self._jobs.items()
            if name not in names and not self._stays(job, view, member)
        ]
        self._delete(unwanted)
        # Two pods of one role must not work in the private folder at once.
        may_start = all(_ending(job) for job in unwanted)
        troubles = []
        for place, body in enumerate(wanted):
            job = self._jobs.get(names[place])
            if job is None:
                if may_start:
                    self._cluster.apply(body)
                may_start = False
                continue
            pods = self._pods_of(job)
            trouble = job_trouble(job, pods, self._warnings)
            if _is_spent(job, body, trouble):
                self._delete([job])
                may_start = False
            elif _ending(job).get("type") == "Complete":
                results = next(filter(None, (report_of(pod).results for pod in pods)), None)
                return JobState(completed=True, results=results)
            elif trouble and trouble.reason in NO_ROOM:
                later = [self._jobs[name] for name in names[place + 1 :] if name in self._jobs]
                self._delete(later)
                # It only awaits its turn while another Job of ours holds the room.
                if place == 0 and not any(map(_has_held_room, self._pods)):
                    troubles.append(trouble)
                break
            else:
                troubles += [trouble] if trouble else []
                may_start = may_start and any(map(_is_placed, pods))
        return JobState(trouble=next(iter(troubles), None))

    def _stays(self, job: Object, view: View, member: str) -> bool:
        """A Job that has done its part ends by itself, and is kept with its round for its log."""
        duty, round_ = objects.duty_of(job), view["round"]
        if (
            duty is None
            or duty.role == "complete"
            or round_ is None
            or "deletionTimestamp" in job["metadata"]
        ):
            return False
        if duty.round == round_["number"] and duty.role == "trainer" and member not in round_["trainers"]:
            return False
        has_run = any(pod["status"]["phase"] in ("Running", "Succeeded") for pod in self._pods_of(job))
        return bool(_ending(job)) or (has_run and duty.is_over(view, member))

    def _delete(self, jobs: list[Object]) -> None:
        for job in jobs:
            if "deletionTimestamp" not in job["metadata"]:
                self._cluster.delete(job)

    def _pods_of(self, job: Object) -> list[Object]:
        label, uid = "batch.kubernetes.io/controller-uid", job["metadata"]["uid"]
        return [pod for pod in self._pods if pod["metadata"]["labels"].get(label) == uid]

    def _warnings(self, subject: Object) -> list[Object]:
        metadata = subject["metadata"]
        if _age(metadata["creationTimestamp"]) < STARTING_SECONDS:
            return []
        return self._cluster.list(
            "Event", field_selector=f"type=Warning,involvedObject.uid={metadata['uid']}"
        )


def _is_spent(job: Object, wanted: Object, trouble: Trouble | None) -> bool:
    """Whether a Job that is needed must make way for a new one, because its pods cannot be changed."""
    if "deletionTimestamp" in job["metadata"] or not objects.is_current(job, wanted):
        return True
    if not (ending := _ending(job)):
        return False
    if ending["type"] == "Complete":
        # New terms can open a round again.
        return bool(job["metadata"]["labels"][objects.ROLE] != "complete")
    # Neither cause would stop a new Job: the operator has just read the ledger.
    has_passed = trouble is None or trouble.reason in ("DeadlineExceeded", "LedgerUnreachable")
    return has_passed or _age(ending["lastTransitionTime"]) >= PAUSE_SECONDS


def _ending(job: Object) -> Object:
    """The condition with which a Job ended. Empty if it has not."""
    conditions = job.get("status", {}).get("conditions", [])
    return next(
        (each for each in conditions if each["type"] in ("Complete", "Failed") and each["status"] == "True"),
        {},
    )


def _is_placed(pod: Object) -> bool:
    return "nodeName" in pod["spec"] and pod["status"]["phase"] in ("Pending", "Running")


def _has_held_room(pod: Object) -> bool:
    states = (each["state"] for each in pod["status"].get("containerStatuses", []))
    ends = [state["terminated"]["finishedAt"] for state in states if "terminated" in state]
    return _is_placed(pod) or any(end and _age(end) < SCHEDULER_SECONDS for end in ends)


def _age(moment: str) -> float:
    return time.time() - calendar.timegm(time.strptime(moment, TIME_FORMAT))
