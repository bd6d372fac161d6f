"""A federation in memory: the real contract, tasks and learners, with no ledger file and no waiting."""

import itertools
import json
from types import SimpleNamespace

from benchmarks.attacks.rivals import PassingLearner, rival_aggregate
from fedkg.member.runner import training_seed
from fedkg.member.secret import simulated_secret
from fedkg.simulate.attacks import Attack
from fedkg.simulate.rehearsal import HostileLearner
from fedkg.store.weights import WeightStores, encode
from fedkg.tasks import round as tasks
from fedkg.tasks.averaging import relative_change
from fedkg.tasks.sealing import ballot_salt
from fedkg_chaincode.rules import keys
from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.phases import ballot_digest
from fedkg_chaincode.rules.records import latest_model
from fedkg_chaincode.rules.state import Call, MemoryState, canonical, digest


class MemoryStore(dict):
    def put(self, name, content):
        self[name] = content
        return name

    def get(self, key, max_bytes):
        return self[key]


class Federation:
    """`rival` names one of Flower's aggregates, which then takes the place of the committee and the mean."""

    def __init__(self, terms, graphs, hostile, make_learner, folder, rival=None):
        self._terms, self._hostile, self._rival = terms, hostile, rival
        self._state, self._requests, self._ballots, self._seen = MemoryState(), itertools.count(), {}, {}
        files = dict.fromkeys(graphs, MemoryStore())
        self._stores = {member: WeightStores(files, member, terms) for member in graphs}
        self._secrets = {member: simulated_secret(terms["seed"], member) for member in graphs}
        self._learners = {}
        for member, graph in graphs.items():
            own = graph, self._stores[member].blueprint, folder / member, training_seed(self._secrets[member])
            plot = SimpleNamespace(
                hostile=hostile,
                config=SimpleNamespace(member=member),
                make_learner=make_learner,
                round=self._round,
                updates=lambda number, _: self._seen.get(number, []),
            )
            learner = HostileLearner(plot, *own) if member in hostile else make_learner(*own)
            self._learners[member] = PassingLearner(learner) if rival else learner

    def run(self):
        """The record of each round, and the last global weights."""
        members = self._terms["members"]
        for member in members:
            self._call(member, "approve", terms=self._terms)
        self._call(members[0], "adopt", terms=digest(self._terms), now=0)
        while (head := self._read(keys.HEAD))["phase"] != "finished":
            round_, step = self._round(), head["step"]
            play = {"train": self._train, "score": self._score, "reveal": self._reveal}
            acts = play.get(head["phase"], self._aggregate)(round_, head)
            for member, (operation, content) in acts.items():
                self._call(member, operation, step=step, content=content)
            absent = sorted(set(round_["due"]) - set(acts))
            for member in members if absent else ():
                self._call(member, "expire", step=step)
            self._call(members[0], "close", step=step, now=0)
            for member in absent:
                self._call(member, "rejoin")
        rounds = [self._read(keys.round_(number + 1)) for number in range(head["round"])]
        return rounds, self._stores[members[0]].global_weights(latest_model(rounds[-1]))

    def _train(self, round_, head):
        acts = {}
        for member in sorted(round_["due"], key=lambda member: member in self._hostile):
            stores = self._stores[member]
            submission = tasks.train(round_, member, head["attempt"], stores, self._learners[member])
            update = stores.read(submission["address"])[1]
            self._seen.setdefault(round_["number"], []).append((member, update))
            acts[member] = "update", submission
        return acts

    def _score(self, round_, head):
        acts = {}
        for member in round_["due"]:
            salt = ballot_salt(self._secrets[member], round_, head["step"])
            self._ballots[member] = ballot = tasks.score(
                round_, member, salt, self._stores[member], self._learners[member]
            )
            acts[member] = "commit", {"digest": ballot_digest(member, head["step"], ballot), "sealed": ""}
        return acts

    def _reveal(self, round_, head):
        willing = [member for member in round_["due"] if self._hostile.get(member) != Attack.WITHHOLD]
        return {member: ("reveal", self._ballots[member]) for member in willing}

    def _aggregate(self, round_, head):
        """Every aggregator would reach the same bits, so one works for all."""
        stores = self._stores[round_["due"][0]]
        if self._rival:
            base, weights = rival_aggregate(self._rival, round_, stores, len(self._hostile))
            address = stores.publish("models", round_["number"], encode(weights))
            result = {"address": address, "change": relative_change(base, weights)}
        else:
            result = tasks.aggregate(round_, stores)
        return {
            member: ("aggregate", result | {"address": result["address"] | {"store": member}})
            for member in round_["due"]
        }

    def _call(self, member, operation, **arguments):
        invoke(self._state, Call(member, operation, canonical(arguments), str(next(self._requests))))

    def _read(self, key):
        return json.loads(self._state[key])

    def _round(self):
        return self._read(keys.round_(self._read(keys.HEAD)["round"]))
