"""The few Kubernetes calls that the operator and its Jobs make, on plain dictionaries."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kubernetes import client, config, dynamic
from kubernetes.dynamic.exceptions import ConflictError, NotFoundError
from kubernetes.watch import Watch
from urllib3.exceptions import HTTPError

from fedkg.manifest.document import API_VERSION

Object = dict[str, Any]

API_ERRORS = (client.ApiException, HTTPError)
API_VERSIONS = {
    "Federation": API_VERSION,
    "FederationRound": API_VERSION,
    "Job": "batch/v1",
    "Deployment": "apps/v1",
    "Pod": "v1",
    "Event": "v1",
    "PersistentVolumeClaim": "v1",
}
TIMEOUT_SECONDS = 20


class Cluster:
    """One namespace. A write is safe to repeat."""

    def __init__(self, namespace: str) -> None:
        config.load_incluster_config()  # type: ignore[no-untyped-call]
        self._client = dynamic.DynamicClient(client.ApiClient())  # type: ignore[no-untyped-call]
        self._namespace = namespace

    def list(self, kind: str, **selectors: str) -> list[Object]:
        items = self._call(self._resource(kind).get, **selectors)["items"]
        return [{**item, "kind": kind, "apiVersion": API_VERSIONS[kind]} for item in items]

    def watch(self, kind: str, name: str) -> Iterator[Object]:
        """The object as it is now, and again after each change. Ends after a while."""
        get, selector = self._resource(kind).get, f"metadata.name={name}"
        present = self._call(get, field_selector=selector)
        yield from present["items"]
        events = Watch().stream(  # type: ignore[no-untyped-call]
            get,
            namespace=self._namespace,
            field_selector=selector,
            resource_version=present["metadata"]["resourceVersion"],
            serialize=False,
            timeout_seconds=TIMEOUT_SECONDS,
            _request_timeout=2 * TIMEOUT_SECONDS,
        )
        for event in events:
            if event["type"] != "DELETED":
                yield event["raw_object"]

    def create(self, body: Object) -> None:
        with suppress(ConflictError):
            self._call(self._resource(body["kind"]).create, body=body)

    def delete(self, body: Object) -> None:
        # In the foreground, an object stays listed until its pods are gone.
        options = {"name": body["metadata"]["name"], "body": {"propagationPolicy": "Foreground"}}
        with suppress(NotFoundError):
            self._call(self._resource(body["kind"]).delete, **options)

    def replace_status(self, body: Object, status: Object) -> Object:
        """Fails if the object has changed since it was read."""
        return self._call(self._resource(body["kind"]).status.replace, body={**body, "status": status})

    def _resource(self, kind: str) -> Any:
        return self._client.resources.get(api_version=API_VERSIONS[kind], kind=kind)

    def _call(self, verb: Any, **options: Any) -> Object:
        reply = verb(namespace=self._namespace, serialize=False, _request_timeout=TIMEOUT_SECONDS, **options)
        answer: Object = json.loads(reply.data)
        return answer
