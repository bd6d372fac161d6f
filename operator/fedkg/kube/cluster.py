"""The few Kubernetes calls that the operator makes, on plain dictionaries."""

import json
from contextlib import suppress
from typing import Any

from kubernetes import client, config, dynamic
from kubernetes.dynamic.exceptions import ConflictError, NotFoundError
from urllib3.exceptions import HTTPError

from fedkg.kube.resources import API_VERSIONS, Object

API_ERRORS = (client.ApiException, HTTPError)
TIMEOUT_SECONDS = 20


def describe_api_error(error: Exception) -> str:
    """The API server's own words, if it answered."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        return str(json.loads(error.body)["message"])  # type: ignore[attr-defined]
    return str(error)


class Cluster:
    """One namespace. A write is safe to repeat."""

    def __init__(self, namespace: str) -> None:
        config.load_incluster_config()  # type: ignore[no-untyped-call]
        self._client = dynamic.DynamicClient(client.ApiClient())  # type: ignore[no-untyped-call]
        self._namespace = namespace

    def list(self, kind: str, **selectors: str | None) -> list[Object]:
        return list(self._call(self._resource(kind).get, **selectors)["items"])

    def apply(self, body: Object) -> None:
        """On the server's side, so that a field which we no longer set goes, and others' fields stay."""
        apply = self._resource(body["kind"]).server_side_apply
        self._call(apply, body=body, field_manager="fedkg-operator", force_conflicts=True)

    def create(self, body: Object) -> None:
        self._call(self._resource(body["kind"]).create, body=body)

    def delete(self, body: Object) -> None:
        # In the foreground, a Job stays listed until its pods are gone.
        policy = "Foreground" if body["kind"] == "Job" else "Background"
        options = {"propagationPolicy": policy, "preconditions": {"uid": body["metadata"]["uid"]}}
        with suppress(NotFoundError, ConflictError):
            self._call(self._resource(body["kind"]).delete, name=body["metadata"]["name"], body=options)

    def replace_status(self, body: Object, status: Object) -> bool:
        """False if the object has changed since it was read. That change brings another reconcile."""
        with suppress(NotFoundError, ConflictError):
            self._call(self._resource(body["kind"]).status.replace, body={**body, "status": status})
            return True
        return False

    def _resource(self, kind: str) -> Any:
        return self._client.resources.get(api_version=API_VERSIONS[kind], kind=kind)

    def _call(self, verb: Any, **options: Any) -> Object:
        reply = verb(namespace=self._namespace, serialize=False, _request_timeout=TIMEOUT_SECONDS, **options)
        answer: Object = json.loads(reply.data)
        return answer
