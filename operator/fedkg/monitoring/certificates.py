"""When the certificates that a member depends on expire. The files are read anew, so a renewal shows."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cryptography import x509
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fedkg.errors import InputError
from fedkg.ledger.fabric.profile import read_endpoints
from fedkg.manifest.endpoints import FabricLedgerSettings, S3StoreSettings
from fedkg.manifest.member import MemberConfig


class Certificates(Collector):
    """What cannot be read is left out: a pod mounts only the files that it needs."""

    def __init__(self, config: MemberConfig, chaincode: Path | None) -> None:
        self._chaincode = chaincode
        self._config = config
        self.expiries: dict[str, float] = {}

    def refresh(self) -> None:
        expiries: dict[str, float] = {}
        for use, source in self._sources():
            with suppress(OSError, ValueError):
                pem = source.read_bytes() if isinstance(source, Path) else source
                ends = [each.not_valid_after_utc.timestamp() for each in x509.load_pem_x509_certificates(pem)]
                # A chain ends with its first link to expire. A bundle may keep a replaced authority.
                end = max(ends) if use.endswith("authority") else min(ends)
                expiries[use] = min(end, expiries.get(use, end))
        self.expiries = expiries

    def collect(self) -> Iterator[Metric]:
        family = GaugeMetricFamily(
            "fedkg_certificate_expiry_timestamp_seconds",
            "When a certificate expires.",
            labels=["certificate"],
        )
        for use, expiry in self.expiries.items():
            family.add_metric([use], expiry)
        yield family

    def _sources(self) -> Iterator[tuple[str, Path | bytes]]:
        if self._chaincode:
            yield "chaincode", self._chaincode
        ledger = self._config.ledger
        if isinstance(ledger, FabricLedgerSettings):
            yield from (("identity", path) for path in sorted(ledger.msp.glob("signcerts/[!.]*"))[:1])
            with suppress(InputError):
                for endpoint in read_endpoints(ledger.profile, self._config.member):
                    yield "peer-authority", endpoint.authority
                    if endpoint.client_certificate:
                        yield "client-tls", endpoint.client_certificate
        for store in self._config.stores.values():
            if isinstance(store, S3StoreSettings) and store.ca:
                yield "store-authority", store.ca
