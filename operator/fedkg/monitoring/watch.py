"""Look at the ledger and the stores in the background, so that a scrape never waits for either."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fedkg.errors import FedkgError
from fedkg.ledger.interface import Ledger
from fedkg.ledger.reading import read_view
from fedkg.monitoring.federation import federation_metrics
from fedkg.monitoring.history import History
from fedkg.monitoring.phases import PhaseClock
from fedkg.store.interface import Store, StoreError, StoreUnreachable

log = logging.getLogger(__name__)

LEDGER_SECONDS = 5.0
STORE_SECONDS = 30.0


def repeat(work: Callable[[], None], seconds: float) -> None:
    def run() -> None:
        while True:
            try:
                work()
            except Exception:
                log.exception("The metrics could not be brought up to date.")
            time.sleep(seconds)

    threading.Thread(target=run, daemon=True).start()


class LedgerWatch(Collector):
    """While the ledger is unreachable, its last known state stays, beside `fedkg_ledger_up` 0."""

    def __init__(self, connect: Callable[[], Ledger], clock: PhaseClock) -> None:
        self._connect = connect
        self._clock = clock
        self._ledger: Ledger | None = None
        self._history = History()
        self._metrics: list[Metric] = []
        self._is_up = False
        self._lock = threading.Lock()

    def refresh(self) -> None:
        with self._lock:
            try:
                self._ledger = self._ledger or self._connect()
                view = read_view(self._ledger)
                totals = self._history.totals(self._ledger, view)
            except (FedkgError, OSError):
                self._is_up = False
                # The next connection reads the credentials again.
                if self._ledger:
                    self._ledger.close()
                self._ledger = None
            else:
                self._metrics = list(federation_metrics(view, totals, self._clock.started))
                self._is_up = True

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("fedkg_ledger_up", "1 if the ledger could last be read.", self._is_up)
        yield from self._metrics


class StoreWatch(Collector):
    def __init__(self, stores: Mapping[str, Store]) -> None:
        self._stores = stores
        self._answers: dict[str, bool] = {}

    def refresh(self) -> None:
        for owner, store in self._stores.items():
            self._answers = self._answers | {owner: _answers(store)}

    def collect(self) -> Iterator[Metric]:
        family = GaugeMetricFamily("fedkg_store_up", "1 if a member's store answers.", labels=["subject"])
        for owner, answers in self._answers.items():
            family.add_metric([owner], answers)
        yield family


def _answers(store: Store) -> bool:
    """A refusal is an answer: S3 denies the read of an absent key to whoever may not list the bucket."""
    try:
        store.get("probe", 100)
    except StoreError as error:
        return not isinstance(error, StoreUnreachable)
    return True
