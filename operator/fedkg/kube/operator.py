"""The operator's process. kopf watches the cluster, a thread watches the ledger, and both wake one loop.

There are no finalizers and no handler state, so nothing is left to undo when the operator is gone.
"""

import logging
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import kopf

from fedkg.errors import FedkgError
from fedkg.kube.cluster import API_ERRORS, API_VERSIONS, Cluster
from fedkg.kube.mirror import Mirror
from fedkg.kube.objects import LABEL
from fedkg.kube.reconcile import RETRY_SECONDS, Reconciler
from fedkg.kube.release import METRICS_PORT, read_member_config, read_release
from fedkg.monitoring.jobs import JobMetrics
from fedkg.monitoring.monitor import Monitor

log = logging.getLogger(__name__)

RESYNC_SECONDS = 15.0
"""Everything is read afresh this often, in case a watch has missed something."""
STUCK_SECONDS = 300
LEDGER_CHANGED = ("Ledger", "")
CHAINCODE_CERTIFICATE = Path("/credentials/chaincode/tls.crt")


class Controller:
    def __init__(self) -> None:
        self.release, config = read_release(), read_member_config()
        self.monitor = Monitor(self.release.name, config)
        self._jobs = JobMetrics(self.monitor)
        self._mirror = Mirror(Cluster(self.release.namespace), self.release.name)
        self._reconciler = Reconciler(self.release, config, self._mirror, self.monitor.connect)
        self._changes: SimpleQueue[tuple[str, str]] = SimpleQueue()
        self._last_turn = self._last_resync = time.monotonic()
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._run, self._watch_ledger)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    async def notice(self, *, body: kopf.Body, resource: kopf.Resource, **_: Any) -> None:
        self._changes.put((str(resource.kind), body["metadata"]["resourceVersion"]))

    async def probe(self, **_: Any) -> bool:
        if time.monotonic() - self._last_turn > STUCK_SECONDS or not all(t.is_alive() for t in self._threads):
            raise RuntimeError("the reconcile loop has stopped")
        return True

    def _run(self) -> None:
        while True:
            self._last_turn = time.monotonic()
            if self._last_turn - self._last_resync >= RESYNC_SECONDS:
                self._last_resync = self._last_turn
                self._mirror.forget()
            try:
                pause = self._reconciler.reconcile()
                self._jobs.observe(next((each["status"] for each in self._mirror.all("Federation")), {}))
            except API_ERRORS as error:
                log.warning("Trying again: %s", str(error).partition("\n")[0])
                self._mirror.forget()
                pause = 1
            self._sleep(min(pause, RESYNC_SECONDS))

    def _sleep(self, seconds: float) -> None:
        """Until the time is up, or something has changed and all news has been taken in."""
        until = time.monotonic() + seconds
        with suppress(Empty):
            while True:
                change = self._changes.get(timeout=max(0, until - time.monotonic()))
                if change == LEDGER_CHANGED or self._mirror.notice(*change):
                    until = 0

    def _watch_ledger(self) -> None:
        while True:
            # The reconcile meets the same failure, and reports it.
            with suppress(FedkgError), closing(self.monitor.connect()) as ledger:
                self._changes.put(LEDGER_CHANGED)
                while True:
                    if ledger.wait(RESYNC_SECONDS):
                        self._changes.put(LEDGER_CHANGED)
            time.sleep(RETRY_SECONDS)


def main() -> None:
    controller = Controller()
    controller.monitor.log_as_json()
    for kind in ("Federation", "FederationRound", "Job", "Deployment", "Pod"):
        group, _, version = API_VERSIONS[kind].rpartition("/")
        labels = None if kind.startswith("Federation") else {LABEL: controller.release.name}
        kopf.on.event(group=group, version=version, kind=kind, labels=labels)(controller.notice)
    kopf.on.probe(id="reconciling")(controller.probe)
    kopf.on.login()(kopf.login_with_service_account)

    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 20

    controller.monitor.watch_ledger()
    controller.monitor.serve(METRICS_PORT, "0.0.0.0", CHAINCODE_CERTIFICATE)
    controller.start()
    kopf.run(
        settings=settings,
        standalone=True,
        namespaces=[controller.release.namespace],
        liveness_endpoint="http://0.0.0.0:8080/healthz",
    )


if __name__ == "__main__":
    main()
