"""The checks, in order. One that depends on a failed one is left out."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial

from fedkg.doctor.fabric import SYNC, check_fabric
from fedkg.doctor.finding import Finding, examine
from fedkg.errors import FedkgError
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_view
from fedkg.manifest.endpoints import FabricLedgerSettings
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import from_terms
from fedkg.member.status import describe
from fedkg.monitoring.certificates import Certificates
from fedkg.store.connect import open_stores
from fedkg.store.interface import PROBE, NotStored, check_writing
from fedkg_chaincode.rules.records import Terms

LEAST_DAYS = 14


class Doctor:
    def __init__(self, config: MemberConfig) -> None:
        self._config = config
        self._terms: Terms | None = None

    def check_connections(self) -> Iterator[Finding]:
        config = self._config
        yield from self._certificates()
        members: list[str] | None = list(config.stores)
        if isinstance(config.ledger, FabricLedgerSettings):
            members = yield from check_fabric(config.ledger, config.member)
        if members:
            cure = f"Run {SYNC}, and read the chaincode server's log. Upgrade fedkg if the terms are newer."
            yield examine("ledger", self._ledger, cure)
        for member in self._terms["members"] if self._terms else members or config.stores:
            who = "Run" if member == config.member else f"Both you and {member} should run"
            cure = f"{who} {SYNC}, or correct its entry under `stores`. Then check DNS and firewalls."
            yield examine(f"store of {member}", partial(self._store, member), cure)

    def check_all(self) -> Iterator[Finding]:
        yield from self.check_connections()
        yield examine("graph", self._graph, f"Correct the file, or its `read` options. Then run {SYNC}.")

    def _certificates(self) -> Iterator[Finding]:
        certificates = Certificates(self._config, None)
        certificates.refresh()
        for use, expiry in certificates.expiries.items():
            days = int((expiry - time.time()) // 86400)
            message = f"{days} days are left." if days >= 0 else "it has expired."
            cure = "" if days >= LEAST_DAYS else "Its owner runs `fedkg consortium renew`, or enrols again."
            yield Finding(f"{use} certificate", not cure, message, cure)

    def _ledger(self) -> str:
        with closing(open_ledger(self._config.ledger, self._config.member)) as ledger:
            view = read_view(ledger)
        if terms := view["terms"]:
            from_terms(terms)
            self._terms = terms
        return describe(view, self._config.member).summary

    def _store(self, member: str) -> str:
        if member not in self._config.stores:
            raise FedkgError("it is not configured.")
        store = open_stores({member: self._config.stores[member]})[member]
        if member == self._config.member:
            check_writing(store)
            return "it takes writes."
        with suppress(NotStored):
            store.get(PROBE, 100)
        return "it answers reads."

    def _graph(self) -> str:
        # The operator's image, which runs the other checks, has no file readers.
        from fedkg.graph.names import unmapped_relations
        from fedkg.graph.read import read_graph

        graph = read_graph(self._config.graph, self._config.read)
        agreed = [each["name"] for each in self._terms["relations"]] if self._terms else []
        notes = unmapped_relations(graph, agreed) if agreed else []
        if agreed and not any(triple.relation in agreed for triple in graph.triples):
            raise FedkgError(" ".join(["None of its relations is in the terms.", *notes]))
        return " ".join([f"{len(graph.triples)} links.", *notes])
