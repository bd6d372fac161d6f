"""What the operator knows of its Jobs. A Job may end between two scrapes, so it reports to the operator."""

from collections.abc import Mapping, Sequence
from typing import Any

from prometheus_client import Counter, Gauge

from fedkg.monitoring.monitor import Monitor


class JobMetrics:
    def __init__(self, monitor: Monitor) -> None:
        self._link_mrr, registry = monitor.link_mrr, monitor.exporter
        self._work = monitor.work
        self._counted: set[str] = set()
        self._paused = Gauge(
            "fedkg_paused", "1 while no FederationRound lets this member take part.", registry=registry
        )
        self._failing = Gauge(
            "fedkg_job_failing", "1 for what keeps the Job from working.", ["reason"], registry=registry
        )
        self._outcomes = Counter(
            "fedkg_job_outcomes_total",
            "Times that a Job completed, or began to fail for a reason.",
            ["outcome"],
            registry=registry,
        )
        self._outcomes.labels("Completed")
        self._outcome: str | None = None
        self.observe({})

    def add(self, pod: str, totals: Sequence[float], shared_link_mrr: float | None) -> None:
        """Take over the figures of a pod that has ended, once."""
        if pod not in self._counted:
            self._counted.add(pod)
            self._work.add(totals)
            if shared_link_mrr is not None:
                self._link_mrr.labels("shared").set(shared_link_mrr)

    def forget(self, pod: str) -> None:
        self._counted.discard(pod)

    def observe(self, status: Mapping[str, Any]) -> None:
        """Takes the status of the Federation resource, which is empty if there is none."""
        self._paused.set(status.get("phase") in (None, "Idle", "Suspended"))
        conditions = {(each["type"], each["status"]): each["reason"] for each in status.get("conditions", [])}
        failure = conditions.get(("JobHealthy", "False"))
        outcome = failure or conditions.get(("Completed", "True"))
        if outcome != self._outcome:
            self._failing.clear()
            if failure:
                self._failing.labels(failure).set(1)
            if outcome:
                self._outcomes.labels(outcome).inc()
            self._outcome = outcome
        if results := status.get("results"):
            self._link_mrr.labels("alone").set(results["linkMrrAlone"])
            self._link_mrr.labels("joined").set(results["linkMrrJoined"])
        else:
            self._link_mrr.remove("alone")
            self._link_mrr.remove("joined")
