"""When the open phase began, and how long phases take."""

import threading
import time

from prometheus_client import CollectorRegistry, Histogram

from fedkg_chaincode.rules.records import OPEN_PHASES, Head, View

WORK_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)


class PhaseClock:
    """A time on the ledger is only its sender's word, so it counts only for a change that we did not see."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self.head: Head | None = None
        self.started = 0.0
        self._saw_start = False
        self._lock = threading.Lock()
        self._durations = Histogram(
            "fedkg_phase_duration_seconds",
            "Length of the phases that this process saw open and close.",
            ["phase"],
            buckets=WORK_BUCKETS,
            registry=registry,
        )
        for phase in OPEN_PHASES:
            self._durations.labels(phase)

    def observe(self, view: View) -> None:
        head, now = view["head"], time.time()
        with self._lock:
            last = self.head
            # Several threads read the ledger, so an older view can arrive after a newer one.
            if last and head["step"] <= last["step"]:
                return
            follows = last is not None and head["step"] == last["step"] + 1
            if last and follows and self._saw_start and last["phase"] in OPEN_PHASES:
                self._durations.labels(last["phase"]).observe(now - self.started)
            self.head, self._saw_start = head, follows
            self.started = now if follows else min(head["opened_at"], now)
