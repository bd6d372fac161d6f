"""One process's metrics and logs. The operator, its Jobs and `fedkg member run` each have one."""

import logging
from pathlib import Path

from prometheus_client import Gauge

from fedkg.ledger.connect import open_ledger
from fedkg.ledger.interface import Ledger
from fedkg.manifest.member import MemberConfig
from fedkg.monitoring.calls import LEDGER_ERRORS, CallMetrics, MeasuredLedger
from fedkg.monitoring.certificates import Certificates
from fedkg.monitoring.exporter import Exporter
from fedkg.monitoring.logs import JsonFormatter
from fedkg.monitoring.phases import PhaseClock
from fedkg.monitoring.watch import LEDGER_SECONDS, LedgerWatch, repeat
from fedkg.monitoring.work import WorkMetrics

log = logging.getLogger(__name__)

CERTIFICATE_SECONDS = 60.0
LAST_SCRAPE_SECONDS = 70.0
"""A little over Prometheus's default interval."""


class Monitor:
    def __init__(self, federation: str, config: MemberConfig) -> None:
        self.config = config
        self.exporter = Exporter(federation, config.member)
        self.clock = PhaseClock(self.exporter)
        self.work = WorkMetrics()
        self.link_mrr = Gauge(
            "fedkg_validation_link_mrr_ratio",
            "Link MRR on this member's validation links, by model: shared, joined or alone.",
            ["model"],
            registry=self.exporter,
        )
        self._formatter = JsonFormatter(federation, config.member, self.clock)
        self._calls = CallMetrics(self.exporter, "ledger", ("query", "submit"), LEDGER_ERRORS)
        self._watch = LedgerWatch(self.connect, self.clock)

    def connect(self) -> Ledger:
        return self.measured(open_ledger(self.config.ledger, self.config.member))

    def measured(self, ledger: Ledger) -> Ledger:
        return MeasuredLedger(ledger, self._calls, self.clock.observe)

    def log_as_json(self) -> None:
        handler = logging.StreamHandler()
        handler.setFormatter(self._formatter)
        logging.basicConfig(handlers=[handler], force=True)
        logging.getLogger("fedkg").setLevel(logging.INFO)
        logging.captureWarnings(True)

    def watch_ledger(self) -> None:
        """Also report the federation's state and the member's work. One process of each member does."""
        self.exporter.register(self.work)
        self.exporter.register(self._watch)
        repeat(self._watch.refresh, LEDGER_SECONDS)

    def serve(self, port: int, host: str, chaincode_certificate: Path | None = None) -> None:
        certificates = Certificates(self.config, chaincode_certificate)
        self.exporter.register(certificates)
        repeat(certificates.refresh, CERTIFICATE_SECONDS)
        self.exporter.serve(host, port)

    def wait_for_last_scrape(self) -> None:
        log.info("Waiting up to %d s for Prometheus to read the final figures.", LAST_SCRAPE_SECONDS)
        self._watch.refresh()
        self.exporter.wait_for_scrape(LAST_SCRAPE_SECONDS)
