"""The counts of a member's tasks and of its calls to stores, which one process can hand to another."""

from collections.abc import Iterable, Sequence
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics
from prometheus_client.core import Metric

from fedkg.member.decide import TaskKind
from fedkg.monitoring.calls import STORE_ERRORS, CallMetrics
from fedkg.monitoring.phases import WORK_BUCKETS


class WorkMetrics(CollectorRegistry):
    """Every series exists from the start, so the same place in `totals` is always the same series."""

    def __init__(self) -> None:
        super().__init__()
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.store_calls = CallMetrics(self, "store", ("get", "put", "delete"), STORE_ERRORS)
        self.durations = Histogram(
            "fedkg_task_duration_seconds",
            "Time that this member spent on a try of a task.",
            ["task"],
            buckets=WORK_BUCKETS,
            registry=self,
        )
        self.failures = Counter(
            "fedkg_task_failures_total", "Tries of a task that failed.", ["task"], registry=self
        )
        for kind in get_args(TaskKind):
            self.durations.labels(kind)
            self.failures.labels(kind)
        self._added = [0.0 for family in super().collect() for _ in family.samples]

    def totals(self) -> list[float]:
        return [round(sample.value, 3) for family in self.collect() for sample in family.samples]

    def add(self, totals: Sequence[float]) -> None:
        """Those of another version of fedkg are left out."""
        if len(totals) == len(self._added):
            self._added = [ours + theirs for ours, theirs in zip(self._added, totals, strict=True)]

    def collect(self) -> Iterable[Metric]:
        added = iter(self._added)
        for family in super().collect():
            family.samples = [each._replace(value=each.value + next(added)) for each in family.samples]
            yield family
