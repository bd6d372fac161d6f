"""Members whose operators run against a cluster in memory. tests/e2e runs them against a real one."""

import itertools
from copy import deepcopy
from functools import partial

from fedkg.kube.crds import UNCLAIMED
from fedkg.kube.mirror import Mirror
from fedkg.kube.reconcile import Reconciler
from fedkg.kube.release import Release
from fedkg.ledger.connect import open_ledger
from fedkg.manifest.member import MemberConfig
from fedkg.member.decide import Task
from fedkg.member.runner import Runner
from tests.doubles import QuickLearner

NAME = "schools"
MEMBERS = ["north", "south"]
POD = {"metadata": {"labels": {}}, "spec": {"containers": [{"image": "worker:1"}]}}
RELEASE = Release(
    name=NAME,
    namespace="school",
    round_history_limit=2,
    job_deadline_seconds=60,
    job_pod=POD,
    results_pod=POD,
)


class MemoryCluster:
    def __init__(self):
        self.objects = {}
        self.created = []
        self.status_writes = 0
        self._versions = map(str, itertools.count())

    def list(self, kind, **_):
        return [deepcopy(body) for (each, _), body in self.objects.items() if each == kind]

    def create(self, body):
        version, body = next(self._versions), deepcopy(body)
        key = body["kind"], body["metadata"].get("name", version)
        if key not in self.objects:
            body["metadata"] |= {
                "uid": version,
                "resourceVersion": version,
                "generation": 1,
                "namespace": "school",
            }
            body["status"] = UNCLAIMED if body["kind"].startswith("Federation") else {}
            self.objects[key] = body
            self.created.append(key)

    def delete(self, body):
        del self.objects[body["kind"], body["metadata"]["name"]]

    def replace_status(self, body, status):
        stored = self.objects[body["kind"], body["metadata"]["name"]]
        stored["status"] = deepcopy(status)
        stored["metadata"]["resourceVersion"] = next(self._versions)
        self.status_writes += 1
        return deepcopy(stored)


class School:
    def __init__(self, folder, member):
        (folder / "graph.tsv").write_text("a\trequires\tb\nb\trequires\tc\n")
        self.config = MemberConfig(
            api_version="fedkg.io/v1alpha1",
            kind="MemberConfig",
            member=member,
            ledger={"kind": "embedded", "path": folder / "ledger.sqlite"},
            stores={name: {"kind": "folder", "path": folder / name / "store"} for name in MEMBERS},
            graph=folder / "graph.tsv",
            private=folder / member / "private",
            output=folder / member / "output",
        )
        self.cluster = MemoryCluster()
        self.runner = Runner(self.config, QuickLearner)
        self.restart()

    def restart(self, release=RELEASE, connect=None):
        self._mirror = Mirror(self.cluster, NAME)
        connect = connect or partial(open_ledger, self.config.ledger, self.config.member)
        self._reconciler = Reconciler(release, self.config, self._mirror, connect)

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

    def reconcile(self):
        self._mirror.forget()
        return self._reconciler.reconcile()

    def work(self):
        """What the Job would do."""
        if (jobs := self.names("Job")) and (task := self.status().get("task")):
            self.runner.perform(Task(**task))
            if task["kind"] == "complete" and "complete" in jobs[0]:
                self.end_job("Complete")

    def end_job(self, outcome):
        (name,) = self.names("Job")
        self.cluster.objects["Job", name]["status"] = {"conditions": [{"type": outcome, "status": "True"}]}

    def _apply(self, kind, name, spec):
        self.cluster.create({"apiVersion": "fedkg.io/v1alpha1", "kind": kind, "metadata": {"name": name}})
        self.cluster.objects[kind, name]["spec"] = spec


def settle(schools, turns=12):
    """Enough turns for one round."""
    for _, school in itertools.product(range(turns), schools):
        school.reconcile()
        school.work()
