"""The endpoint that Prometheus scrapes."""

import threading
import time
from collections.abc import Iterable

from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics, start_http_server
from prometheus_client.core import Metric

from fedkg.errors import InputError

SENDING_SECONDS = 1.0


class Exporter(CollectorRegistry):
    """A registry whose every series says which member of which federation reports it."""

    def __init__(self, federation: str, member: str) -> None:
        super().__init__()
        self._labels = {"federation": federation, "member": member}
        self._scraped = threading.Event()
        disable_created_metrics()  # type: ignore[no-untyped-call]
        ProcessCollector(registry=self)

    def collect(self) -> Iterable[Metric]:
        self._scraped.set()
        for family in super().collect():
            family.samples = [each._replace(labels=self._labels | each.labels) for each in family.samples]
            yield family

    def serve(self, host: str, port: int) -> None:
        try:
            start_http_server(port, host, self)
        except OSError as error:
            raise InputError(
                f"Cannot serve metrics at {host}:{port}: {error.strerror}. Choose another address or port."
            ) from error

    def wait_for_scrape(self, seconds: float) -> None:
        self._scraped.clear()
        if self._scraped.wait(seconds):
            time.sleep(SENDING_SECONDS)
