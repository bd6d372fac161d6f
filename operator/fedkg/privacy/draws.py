"""Decide when to draw a noisy graph: once, and again after a change for as long as the budget lasts."""

import hmac
import logging
from collections.abc import Sequence
from importlib.util import find_spec

from filelock import FileLock

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.manifest.member import MemberConfig
from fedkg.privacy.account import (
    ACCOUNT_FILE,
    DECIMALS,
    FORMAT,
    Account,
    compose,
    describe_spending,
    read_account,
)
from fedkg.privacy.response import Domain, randomise, require_workable
from fedkg_chaincode.rules.state import canonical, digest

log = logging.getLogger(__name__)


class Draws:
    def __init__(self, config: MemberConfig, graph: Graph, relations: Sequence[str], key: bytes) -> None:
        """Refuses settings that cannot work, and spends nothing. `key` is secret."""
        assert config.privacy is not None
        if find_spec("opendp") is None:
            raise InputError(
                "Differential privacy needs OpenDP, which the default install leaves out. "
                "Install it: python -m pip install 'opendp>=0.16'"
            )
        self._config, self._settings, self._key = config, config.privacy, key
        self._lost = config.privacy.lost.epsilons if config.privacy.lost else []
        self._domain = domain = Domain.of(graph, relations)
        self._labels = {entity: graph.labels[entity] for entity in domain.entities if entity in graph.labels}
        self._cells = domain.cells(graph.triples)
        self._source = digest(
            [domain.entities, domain.relations, self._cells.tolist(), config.privacy.epsilon]
        )
        self._is_due(read_account(config.private))

    def noisy_graph(self) -> Graph:
        private = self._config.private
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(private / f"{ACCOUNT_FILE}.lock"):
            account = read_account(private)
            if self._is_due(account) or account is None:
                account = self._draw(account.epsilons if account else self._lost)
                account.save(private)
        if account.source != self._source:
            log.warning(
                "The graph or epsilon has changed, and another draw would pass privacy.budget. "
                "The rounds keep to the last noisy graph."
            )
        log.info("%s", describe_spending(self._config))
        return account.noisy_graph()

    def _is_due(self, account: Account | None) -> bool:
        epsilon, limit = self._settings.epsilon, round(self._settings.limit, DECIMALS)
        if account and account.spent > limit:
            raise InputError(
                f"{self._config.private / ACCOUNT_FILE}: epsilon {account.spent} is spent already, which is "
                f"over the budget of {limit:g}. To go on, set privacy.budget to at least what is spent."
            )
        if account and (account.source == self._source or compose([*account.epsilons, epsilon]) > limit):
            return False
        if not account and self._lost and (needed := compose([*self._lost, epsilon])) > limit:
            raise InputError(
                f"With the draws in privacy.lost, a new noisy graph brings the spent epsilon to {needed:g}, "
                f"over the budget of {limit:g}. To go on, set privacy.budget to at least {needed:g}."
            )
        require_workable(self._domain, epsilon, self._config.graph)
        return True

    def _draw(self, earlier: list[float]) -> Account:
        epsilons = [*earlier, self._settings.epsilon]
        # The same flips on two graphs would reveal how they differ. With the source in the key, that
        # cannot happen even if the private folder is lost and the secret is not.
        key = hmac.digest(self._key, canonical([len(epsilons), self._source]), "sha256")
        return Account(
            format=FORMAT,
            epsilons=epsilons,
            spent=compose(epsilons),
            source=self._source,
            domain=self._domain,
            labels=self._labels,
            cells=randomise(self._cells, self._domain.size, epsilons[-1], key).tolist(),
        )
