"""One federation's objects, read from the API server only after they change."""

from fedkg.kube.cluster import Cluster, Object
from fedkg.kube.objects import LABEL


class Mirror:
    """The ledger wakes the operator many times a round, and mostly nothing in the cluster has changed."""

    def __init__(self, cluster: Cluster, federation: str) -> None:
        self._cluster = cluster
        self._federation = federation
        self._lists: dict[str, list[Object]] = {}
        self._own_versions: set[str] = set()

    def all(self, kind: str) -> list[Object]:
        if kind not in self._lists:
            self._lists[kind] = self._read(kind)
        return list(self._lists[kind])

    def warnings(self, subject: Object) -> list[Object]:
        selector = f"type=Warning,involvedObject.uid={subject['metadata']['uid']}"
        return self._cluster.list("Event", field_selector=selector)

    def create(self, body: Object) -> None:
        self._lists.pop(body["kind"], None)
        self._cluster.create(body)

    def delete(self, body: Object) -> None:
        if "deletionTimestamp" not in body["metadata"]:
            self._lists.pop(body["kind"], None)
            self._cluster.delete(body)

    def replace_status(self, body: Object, status: Object) -> None:
        body.update(self._cluster.replace_status(body, status))
        self._own_versions.add(body["metadata"]["resourceVersion"])

    def notice(self, kind: str, version: str) -> bool:
        """Take note of a change. False if it is only the echo of our own write."""
        if version in self._own_versions:
            self._own_versions.remove(version)
            return False
        self._lists.pop(kind, None)
        return True

    def forget(self) -> None:
        self._lists.clear()
        self._own_versions.clear()

    def _read(self, kind: str) -> list[Object]:
        if kind == "Federation":
            return self._cluster.list(kind, field_selector=f"metadata.name={self._federation}")
        if kind == "FederationRound":
            ours = (
                each for each in self._cluster.list(kind) if each["spec"]["federation"] == self._federation
            )
            return sorted(ours, key=lambda each: each["spec"]["round"])
        return self._cluster.list(kind, label_selector=f"{LABEL}={self._federation}")
