"""Members whose operators run against a cluster in memory. tests/e2e runs them against a real one."""

import itertools
from copy import deepcopy
from functools import partial

from fedkg.kube.crds import UNCLAIMED
from fedkg.kube.objects import duty_of
from fedkg.kube.reconcile import Reconciler, Snapshot
from fedkg.kube.release import Release
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_view
from fedkg.manifest.member import MemberConfig
from fedkg.member.runner import Runner
from tests.doubles import QuickLearner

NAME = "schools"
MEMBERS = ["north", "south"]
POD = {"metadata": {"labels": {}}, "spec": {"containers": [{"image": "worker:1"}]}}
LONG_AGO = "2020-01-01T00:00:00Z"
RELEASE = Release(
    name=NAME,
    namespace="school",
    round_history_limit=2,
    job_deadline_seconds=60,
    job_backoff_limit=3,
    job_pods=dict.fromkeys(("trainer", "committee", "complete"), POD),
    results_pod=POD,
)


class MemoryCluster:
    """With a Job controller, a garbage collector, and a node that has `room` for so many pods."""

    def __init__(self):
        self.objects = {}
        self.created = []
        self.writes = 0
        self.room = 9
        self._versions = map(str, itertools.count())

    def list(self, kind, field_selector=None):
        """The operator selects a Job's Events. Its own are about the custom resources."""
        found = (body for (each, _), body in self.objects.items() if each == kind)
        return [deepcopy(body) for body in found if not (field_selector and "involvedObject" in body)]

    def apply(self, body):
        version, body = next(self._versions), deepcopy(body)
        key = body["kind"], body["metadata"].get("name", version)
        self.writes += 1
        if found := self.objects.get(key):
            found["metadata"] |= body["metadata"]
            found["spec"] = body["spec"]
            return
        body["metadata"] |= {
            "uid": version,
            "generation": 1,
            "namespace": "school",
            "creationTimestamp": LONG_AGO,
        }
        body["status"] = UNCLAIMED if body["kind"].startswith("Federation") else {"phase": "Pending"}
        self.objects[key] = body
        self.created.append(key)
        if body["kind"] == "Job":
            pod = deepcopy(body["spec"]["template"]) | {"kind": "Pod"}
            pod["metadata"] |= {"name": key[1], "ownerReferences": [{"uid": version}]}
            pod["metadata"]["labels"]["batch.kubernetes.io/controller-uid"] = version
            self.apply(pod)
        self.schedule()

    create = apply

    def schedule(self):
        pods = [body for (kind, _), body in self.objects.items() if kind == "Pod"]
        for pod in (each for each in pods if each["status"]["phase"] == "Pending"):
            if sum(each["status"]["phase"] == "Running" for each in pods) < self.room:
                pod["spec"]["nodeName"], pod["status"] = "node", {"phase": "Running"}
            else:
                pod["status"]["conditions"] = [{"reason": "Unschedulable", "message": "no room"}]

    def delete(self, body):
        uid = self.objects.pop((body["kind"], body["metadata"]["name"]), body)["metadata"]["uid"]
        for each in list(self.objects.values()):
            if uid in [owner["uid"] for owner in each["metadata"].get("ownerReferences", [])]:
                self.delete(each)
        self.schedule()

    def replace_status(self, body, status):
        self.writes += 1
        if stored := self.objects.get((body["kind"], body["metadata"]["name"])):
            stored["status"] = deepcopy(status)
        return bool(stored)


class School:
    def __init__(self, folder, member, members=MEMBERS):
        (folder / "graph.tsv").write_text("a\trequires\tb\nb\trequires\tc\n")
        self.config = MemberConfig(
            api_version="fedkg.io/v1alpha1",
            kind="MemberConfig",
            member=member,
            ledger={"kind": "embedded", "path": folder / "ledger.sqlite"},
            stores={name: {"kind": "folder", "path": folder / name / "store"} for name in members},
            graph=folder / "graph.tsv",
            private=folder / member / "private",
            output=folder / member / "output",
        )
        self.cluster = MemoryCluster()
        self.runner = Runner(self.config, QuickLearner)
        self.restart()

    def restart(self, release=RELEASE, connect=None):
        connect = connect or partial(open_ledger, self.config.ledger, self.config.member)
        self._reconciler = Reconciler(release, self.config, self.cluster, connect)

    def apply_terms(self, **changes):
        spec = {"members": MEMBERS, "relations": [{"name": "requires"}], "model": {"width": 8}}
        self._apply("Federation", NAME, spec | changes)

    def apply_round(self, number, **changes):
        spec = {"federation": NAME, "round": number, "untilConverged": False, "suspend": False}
        self._apply("FederationRound", f"{NAME}-{number}", spec | changes)

    def status(self, number=None):
        key = ("FederationRound", f"{NAME}-{number}") if number else ("Federation", NAME)
        return self.cluster.objects[key]["status"]

    def condition(self, type_):
        return next(each for each in self.status()["conditions"] if each["type"] == type_)

    def names(self, kind):
        return [body["metadata"]["name"] for body in self.cluster.list(kind)]

    def running(self):
        return [
            pod["metadata"]["name"] for pod in self.cluster.list("Pod") if pod["status"]["phase"] == "Running"
        ]

    def reconcile(self):
        return self._reconciler.reconcile(Snapshot(NAME, deepcopy(list(self.cluster.objects.values()))))

    def work(self):
        """What the Jobs would do."""
        for name in self.running():
            duty, member = duty_of(self.cluster.objects["Job", name]), self.config.member
            if task := duty.task(read_view(self.runner.ledger), member):
                self.runner.perform(task)
            if duty.role == "complete" or duty.is_over(read_view(self.runner.ledger), member):
                self.end_job(name, "Complete")

    def end_job(self, name, outcome, at=LONG_AGO, **ending):
        condition = {"type": outcome, "status": "True", "lastTransitionTime": at}
        self.cluster.objects["Job", name]["status"] = {"conditions": [condition]}
        state = {"terminated": {"exitCode": 0, "finishedAt": at, **ending}}
        self.cluster.objects["Pod", name]["status"] = {
            "phase": "Succeeded" if outcome == "Complete" else outcome,
            "containerStatuses": [{"ready": False, "state": state}],
        }
        self.cluster.schedule()

    def _apply(self, kind, name, spec):
        self.cluster.apply(
            {"apiVersion": "fedkg.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}
        )


def settle(schools, turns=12):
    """Enough turns for one round."""
    for _, school in itertools.product(range(turns), schools):
        school.reconcile()
        school.work()
