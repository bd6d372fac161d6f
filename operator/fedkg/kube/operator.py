"""The operator's process. kopf indexes the federation's objects, and each change of one runs the reconcile.

So does each change of the ledger. There are no finalizers, so nothing is left to undo without an operator.
"""

import asyncio
import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import kopf

from fedkg.kube.cluster import API_ERRORS, Cluster
from fedkg.kube.objects import LABEL
from fedkg.kube.reconcile import RETRY_SECONDS, Reconciler, Snapshot
from fedkg.kube.release import METRICS_PORT, read_member_config, read_release
from fedkg.kube.report import report_of
from fedkg.kube.resources import API_VERSIONS, Object
from fedkg.ledger.interface import Ledger
from fedkg.monitoring.jobs import JobMetrics
from fedkg.monitoring.monitor import Monitor

OWN_KINDS, OWNED_KINDS = ("Federation", "FederationRound"), ("Job", "Deployment", "Pod")
TICK_SECONDS = 0.25
STUCK_SECONDS = 300
CHAINCODE_CERTIFICATE = Path("/credentials/chaincode/tls.crt")

Index = kopf.Index[str, Object]


class Controller:
    def __init__(self) -> None:
        self.release, config = read_release(), read_member_config()
        self.monitor = Monitor(self.release.name, config)
        self._metrics = JobMetrics(self.monitor)
        self._cluster = Cluster(self.release.namespace)
        self._reconciler = Reconciler(self.release, config, self._cluster, self.monitor.connect)
        # A connection to the embedded ledger belongs to the thread that opened it.
        self._reconciling, self._listening = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._ledger: Ledger | None = None
        self._follower: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._is_queued = False
        self._due = math.inf
        self._gone: set[str] = set()

    async def index(self, *, body: kopf.Body, uid: str | None, **_: Any) -> dict[str | None, Object]:
        return {uid: dict(body)}

    async def reconcile(self, *, bodies: Index, **_: Any) -> None:
        """One at a time. The turn that waits will see every change made until it starts."""
        # kopf runs no handler before its index is whole, and so nothing else may either.
        self._follower = self._follower or asyncio.create_task(self._follow_ledger(bodies))
        if self._is_queued:
            return
        self._is_queued = True
        async with self._turn:
            self._is_queued = False
            seen = Snapshot(self.release.name, (body for store in bodies.values() for body in store))
            loop = asyncio.get_running_loop()
            pause = await loop.run_in_executor(self._reconciling, self._reconciler.reconcile, seen)
            self._due = time.monotonic() + pause
        self._metrics.observe(seen.federation["status"] if seen.federation else {})

    async def count(self, *, body: kopf.Body, uid: str | None, type: str | None, **_: Any) -> None:
        if type == "DELETED":
            self._metrics.forget(str(uid))
        elif (report := report_of(dict(body))).totals:
            self._metrics.add(str(uid), report.totals, report.shared_link_mrr)

    async def probe(self, *, bodies: Index, **_: Any) -> bool:
        if time.monotonic() - self._due > STUCK_SECONDS:
            raise kopf.PermanentError("the reconcile has stopped")
        # kopf's index keeps an object that was deleted while its watch was broken. A restart mends that.
        with suppress(*API_ERRORS):
            earlier, self._gone = self._gone, set(bodies) - await asyncio.to_thread(self._list_uids)
            if earlier & self._gone:
                raise kopf.PermanentError("the index holds an object that is gone")
        return True

    async def _follow_ledger(self, bodies: Index) -> None:
        loop = asyncio.get_running_loop()
        while True:
            if await loop.run_in_executor(self._listening, self._has_news) or time.monotonic() >= self._due:
                await self.reconcile(bodies=bodies)

    def _has_news(self) -> bool:
        try:
            self._ledger = self._ledger or self.monitor.connect()
            return self._ledger.wait(TICK_SECONDS)
        except Exception:  # The reconcile meets the same failure, and reports it.
            if self._ledger:
                self._ledger.close()
            self._ledger = None
            time.sleep(RETRY_SECONDS)
            return True

    def _list_uids(self) -> set[str]:
        selectors = dict.fromkeys(OWN_KINDS) | dict.fromkeys(OWNED_KINDS, f"{LABEL}={self.release.name}")
        return {
            each["metadata"]["uid"]
            for kind, selector in selectors.items()
            for each in self._cluster.list(kind, label_selector=selector)
        }


def main() -> None:
    controller = Controller()
    controller.monitor.log_as_json()
    for kind in (*OWN_KINDS, *OWNED_KINDS):
        group, _, version = API_VERSIONS[kind].rpartition("/")
        labels = {LABEL: controller.release.name} if kind in OWNED_KINDS else None
        which: dict[str, Any] = {"group": group, "version": version, "kind": kind, "labels": labels}
        kopf.index(id="bodies", **which)(controller.index)
        if kind == "Pod":
            kopf.on.event(**which)(controller.count)
        kopf.on.event(**which)(controller.reconcile)  # type: ignore[arg-type]
    kopf.on.probe(id="reconciling")(controller.probe)  # type: ignore[arg-type]
    kopf.on.login()(kopf.login_with_service_account)

    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 20

    controller.monitor.watch_ledger()
    controller.monitor.serve(METRICS_PORT, "0.0.0.0", CHAINCODE_CERTIFICATE)
    kopf.run(
        settings=settings,
        standalone=True,
        namespaces=[controller.release.namespace],
        liveness_endpoint="http://0.0.0.0:8080/healthz",
    )


if __name__ == "__main__":
    main()
