"""Time the calls to the ledger and to the stores, and count those that fail."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram

from fedkg.ledger.interface import (
    CallRefused,
    CredentialRefused,
    Entry,
    Ledger,
    LedgerDamaged,
    LedgerUnreachable,
)
from fedkg.store.interface import AccessDenied, NotStored, Store, StoreUnreachable, TooLarge
from fedkg_chaincode.rules.records import View

CALL_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
LEDGER_ERRORS: dict[type[Exception], str] = {
    LedgerUnreachable: "unreachable",
    CredentialRefused: "denied",
    LedgerDamaged: "damaged",
    CallRefused: "refused",
}
STORE_ERRORS: dict[type[Exception], str] = {
    StoreUnreachable: "unreachable",
    AccessDenied: "denied",
    NotStored: "missing",
    TooLarge: "too-large",
}


class CallMetrics:
    def __init__(
        self,
        registry: CollectorRegistry,
        service: str,
        operations: Iterable[str],
        reasons: Mapping[type[Exception], str],
    ) -> None:
        self._reasons = reasons
        self._durations = Histogram(
            f"fedkg_{service}_request_duration_seconds",
            f"Time that a call to a {service} took, whether or not it succeeded.",
            ["operation"],
            buckets=CALL_BUCKETS,
            registry=registry,
        )
        self._errors = Counter(
            f"fedkg_{service}_errors_total",
            f"Calls to a {service} that failed.",
            ["reason"],
            registry=registry,
        )
        # A series that first appears with its first event would hide that event from rate().
        for operation in operations:
            self._durations.labels(operation)
        for reason in reasons.values():
            self._errors.labels(reason)

    @contextmanager
    def measuring(self, operation: str) -> Iterator[None]:
        try:
            with self._durations.labels(operation).time():
                yield
        except tuple(self._reasons) as error:
            reason = next(reason for kind, reason in self._reasons.items() if isinstance(error, kind))
            self._errors.labels(reason).inc()
            raise


@dataclass(frozen=True)
class MeasuredLedger:
    ledger: Ledger
    metrics: CallMetrics
    on_view: Callable[[View], None]
    """Shown every view that the member reads anyway, so that timing the phases costs no query."""

    def submit(self, operation: str, arguments: Mapping[str, object], request_id: str | None = None) -> None:
        with self.metrics.measuring("submit"):
            self.ledger.submit(operation, arguments, request_id)

    def query(self, operation: str, arguments: Mapping[str, object]) -> Any:
        with self.metrics.measuring("query"):
            answer = self.ledger.query(operation, arguments)
        if operation == "view":
            self.on_view(answer)
        return answer

    def wait(self, seconds: float) -> bool:
        return self.ledger.wait(seconds)

    def history(self) -> Iterator[Entry]:
        return self.ledger.history()

    def close(self) -> None:
        self.ledger.close()


@dataclass(frozen=True)
class MeasuredStore:
    store: Store
    metrics: CallMetrics

    def put(self, name: str, content: bytes) -> str:
        with self.metrics.measuring("put"):
            return self.store.put(name, content)

    def get(self, key: str, max_bytes: int) -> bytes:
        with self.metrics.measuring("get"):
            return self.store.get(key, max_bytes)

    def delete(self, key: str) -> None:
        with self.metrics.measuring("delete"):
            self.store.delete(key)
