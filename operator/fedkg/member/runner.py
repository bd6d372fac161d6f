"""Carry out one member's tasks. The simulator, `member run` and a Kubernetes Job all use this."""

import logging
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from fedkg.graph.core import Graph
from fedkg.graph.decisions import read_decisions
from fedkg.graph.read import read_graph
from fedkg.graph.review import Decisions
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.interface import Ledger
from fedkg.ledger.reading import read_head, read_round, read_rounds, read_view
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import from_terms
from fedkg.member.decide import Send, Task
from fedkg.member.folders import claim_for_federation, claim_for_member
from fedkg.member.retention import prune
from fedkg.member.secret import load_secret
from fedkg.member.sending import send
from fedkg.model.blueprint import Blueprint
from fedkg.model.interface import Learner
from fedkg.privacy.account import note_unprotected
from fedkg.privacy.draws import Draws
from fedkg.privacy.learner import PrivateLearner
from fedkg.privacy.published import require_account
from fedkg.store.connect import open_stores
from fedkg.store.interface import StoreError
from fedkg.store.weights import RecentFiles, WeightStores
from fedkg.tasks import round as tasks
from fedkg.tasks.complete import complete
from fedkg.tasks.sealing import ballot_salt, derive, seal
from fedkg_chaincode.rules.records import Head, Round, Terms, View

log = logging.getLogger(__name__)

RECENT_FILES = 8

MakeLearner = Callable[[Graph, Blueprint, Path, int], Learner]
"""Takes the graph, the blueprint, the private folder and a seed."""


def graph_learner(graph: Graph, blueprint: Blueprint, private: Path, seed: int) -> Learner:
    from fedkg.tasks.learner import GraphLearner

    return GraphLearner(graph, blueprint, private, seed)


def training_seed(secret: bytes) -> int:
    return int.from_bytes(derive(secret, "training")[:4]) >> 1


class Runner:
    """Keep one alive across tasks: it holds the graph, the learner and the connections."""

    def __init__(self, config: MemberConfig, make_learner: MakeLearner = graph_learner) -> None:
        self.config = config
        claim_for_member(config)
        self.secret = load_secret(config.secret_path)
        self.stores = open_stores(config.stores)
        self.ledger: Ledger = open_ledger(config.ledger, config.member)
        self._make_learner = make_learner
        self._recent = RecentFiles(RECENT_FILES)
        self._learner: tuple[Blueprint, Learner] | None = None
        self._federation: str | None = None
        self._result: tuple[Task, Send] | None = None

    @cached_property
    def graph(self) -> Graph:
        return read_graph(self.config.graph, self.config.read)

    def decisions(self) -> Decisions:
        return read_decisions(self.config.decisions or (), self.graph)

    def learner(self, terms: Terms) -> Learner:
        blueprint = from_terms(terms).blueprint()
        if self._learner is None or self._learner[0] != blueprint:
            self._learner = blueprint, self._new_learner(blueprint)
        return self._learner[1]

    def perform(self, task: Task, view: View | None = None) -> None:
        """Do the task and put its result on the ledger. One that is done or overtaken is left alone.

        A `complete` task can run in any phase, and uses the latest global model.
        """
        view = view or read_view(self.ledger)
        terms, round_, member = view["terms"], view["round"], self.config.member
        if terms is None or round_ is None:
            return
        self._claim_folders(view["head"])
        stores = WeightStores(self.stores, member, terms, self._recent)
        if task.kind == "complete":
            self._complete(terms, stores)
        elif view["head"]["step"] == task.step and member not in view["acted"]:
            # Kept, so that a ledger which is down for a while does not cost the work again.
            if self._result is None or self._result[0] != task:
                self._result = task, self._work(task, terms, round_, stores)
            send(self.ledger, member, self._result[1])
        self._prune(round_["number"], terms, stores)

    def close(self) -> None:
        self.ledger.close()

    def _claim_folders(self, head: Head, only_check: bool = False) -> None:
        if not self._federation and (head["round"] > 1 or head["phase"] == "finished"):
            self._federation = read_round(self.ledger, 1)["seed"]
        claim_for_federation(self.config, self._federation, only_check=only_check)

    def _new_learner(self, blueprint: Blueprint) -> Learner:
        head = read_head(self.ledger)
        self._claim_folders(head, only_check=True)
        seed, private = training_seed(self.secret), self.config.private
        real = self._make_learner(self.graph, blueprint, private, seed)
        if self.config.privacy is None:
            return real
        if head["phase"] != "finished":
            require_account(self.config, self.ledger)
        draws = Draws(self.config, self.graph, blueprint.relations, derive(self.secret, "noise"))

        def noisy_learner() -> Learner:
            require_account(self.config, self.ledger)
            # A folder of its own, because parameters learned from the real graph would steer its updates.
            return self._make_learner(draws.noisy_graph(), blueprint, private / "noisy", seed)

        return PrivateLearner(real, noisy_learner)

    def _work(self, task: Task, terms: Terms, round_: Round, stores: WeightStores) -> Send:
        member = self.config.member
        if self.config.privacy is None and task.kind != "aggregate":
            note_unprotected(self.config.private)
        if task.kind == "train":
            submission = tasks.train(round_, member, task.attempt, stores, self.learner(terms))
            return Send("update", {"step": task.step, "content": submission})
        if task.kind == "score":
            salt = ballot_salt(self.secret, round_, task.step)
            ballot = tasks.score(round_, member, salt, stores, self.learner(terms))
            return Send(
                "commit", {"step": task.step, "content": seal(ballot, member, task.step, self.secret)}
            )
        return Send("aggregate", {"step": task.step, "content": tasks.aggregate(round_, stores)})

    def _complete(self, terms: Terms, stores: WeightStores) -> None:
        config, rounds, learner = self.config, read_rounds(self.ledger), partial(self.learner, terms)
        complete(rounds, terms, config.member, self.graph, self.decisions(), stores, learner, config.output)

    def _prune(self, latest: int, terms: Terms, stores: WeightStores) -> None:
        member, marker = self.config.member, self.config.private / "pruned.json"
        rounds = partial(read_round, self.ledger)
        try:
            prune(member, latest, terms["rules"]["retainRounds"], rounds, self.stores[member], stores, marker)
        except StoreError as error:
            log.warning("Old updates stay until the next task: %s", error)
