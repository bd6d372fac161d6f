"""A `Runner` that reports on its tasks, its stores and the shared model's accuracy."""

import math
import time
from contextlib import suppress

from prometheus_client import Gauge

from fedkg.errors import FedkgError
from fedkg.ledger.reading import read_view
from fedkg.member.decide import Task
from fedkg.member.runner import MakeLearner, Runner, graph_learner
from fedkg.monitoring.calls import MeasuredStore
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.watch import STORE_SECONDS, StoreWatch, repeat
from fedkg.privacy.account import spent_epsilon
from fedkg.store.weights import WeightStores
from fedkg.tasks.complete import read_receipt
from fedkg_chaincode.rules.records import View

REST_PER_VALIDATION = 50
"""Validating the shared model takes at most about a fiftieth of the time."""


class MeasuredRunner(Runner):
    def __init__(self, monitor: Monitor, make_learner: MakeLearner = graph_learner) -> None:
        super().__init__(monitor.config, make_learner)
        self._monitor, registry = monitor, monitor.exporter
        self._watch = StoreWatch(self.stores)
        calls = monitor.work.store_calls
        self.stores = {owner: MeasuredStore(store, calls) for owner, store in self.stores.items()}
        self.ledger = monitor.measured(self.ledger)
        Gauge(
            "fedkg_privacy_spent_epsilon",
            "Differential privacy budget spent. Infinite once anything is published unprotected.",
            registry=registry,
        ).set_function(lambda: spent_epsilon(self.config.private))
        self.shared_link_mrr: float | None = None
        self._validate_after = math.inf

    def serve(self, port: int, host: str, validating: bool = True) -> None:
        """Stores are probed and the shared model is validated only from here on."""
        self._monitor.serve(port, host)
        self._monitor.exporter.register(self._watch)
        repeat(self._watch.refresh, STORE_SECONDS)
        self._validate_after = time.monotonic() if validating else math.inf

    def perform(self, task: Task, view: View | None = None) -> None:
        work = self._monitor.work
        with work.durations.labels(task.kind).time(), work.failures.labels(task.kind).count_exceptions():
            view = view or read_view(self.ledger)
            super().perform(task, view)
        if task.kind == "train" and time.monotonic() >= self._validate_after:
            # The task is done, and a figure is no reason to try it again.
            with suppress(FedkgError):
                self._validate(view)
        elif task.kind == "complete" and (receipt := read_receipt(self.config.output)):
            self._monitor.link_mrr.labels("alone").set(receipt.alone.link_mrr)
            self._monitor.link_mrr.labels("joined").set(receipt.joined.link_mrr)

    def _validate(self, view: View) -> None:
        terms, round_, began = view["terms"], view["round"], time.monotonic()
        if terms and round_:
            weights = WeightStores(self.stores, self.config.member, terms).global_weights(round_["base"])
            self.shared_link_mrr = self.learner(terms).accuracy(weights).link_mrr
            self._monitor.link_mrr.labels("shared").set(self.shared_link_mrr)
            self._validate_after = began + REST_PER_VALIDATION * (time.monotonic() - began)
