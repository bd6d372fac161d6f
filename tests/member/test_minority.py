"""Any minority sends any calls in any order. Honest members decide and work as real ones do."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

from fedkg.audit.run import audit
from fedkg.graph.core import Graph
from fedkg.ledger.interface import CallRefused
from fedkg.ledger.reading import read_rounds, read_view
from fedkg.manifest.federation import FederationSpec
from fedkg.manifest.terms import to_terms
from fedkg.member.decide import Identity, Send, Task, Timing, decide
from fedkg.store.interface import NotStored
from fedkg.store.weights import RecentFiles, Unusable, WeightStores, encode
from fedkg.tasks import round as tasks
from fedkg.tasks.averaging import distance
from fedkg.tasks.sealing import ballot_salt, seal, unseal
from fedkg_chaincode.rules.records import ONE, latest_model
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import in_memory, names
from tests.doubles import QuickLearner

MODEL = {"version": 1, "width": 8, "contextHops": 1, "pathLength": 1}
RULES = {"maxRounds": 60, "serverRate": 1, "serverMomentum": 0.2, "minProgress": 0.0001, "patience": 0.35}
GRAPH = Graph.of([("a", "requires", "b")])


class MemoryStore(dict):
    def put(self, name, content):
        self[name] = content
        return name

    def get(self, key, max_bytes):
        if key not in self:
            raise NotStored(key)
        return self[key]


class Honest:
    def __init__(self, name, terms, ledger, stores):
        self.name, self.ledger, self.me = name, ledger, Identity(name, terms, name.encode())
        self.stores = WeightStores(stores, name, terms, RecentFiles(8))
        self.learner = QuickLearner(GRAPH, self.stores.blueprint, None, int(name[1:]))

    def act(self, view, waited):
        """Whether it wrote anything."""
        action = decide(view, self.me, Timing(waited=waited, idle=1e9))
        if isinstance(action, Task) and action.kind != "complete":
            with suppress(Unusable):
                action = self.work(action, view["round"])
        if isinstance(action, Send):
            self.ledger.submit(action.operation, action.arguments)
        return isinstance(action, Send)

    def work(self, task, round_):
        if task.kind == "train":
            write = "update", tasks.train(round_, self.name, task.attempt, self.stores, self.learner)
        elif task.kind == "score":
            salt = ballot_salt(self.me.secret, round_, task.step)
            ballot = tasks.score(round_, self.name, salt, self.stores, self.learner)
            write = "commit", seal(ballot, self.name, task.step, self.me.secret)
        else:
            write = "aggregate", tasks.aggregate(round_, self.stores)
        return Send(write[0], {"step": task.step, "content": write[1]})


class Hostile(Honest):
    def attack(self, view, allies, random, plot):
        """`plot` gives all allies the same choices, so that they act as a bloc."""
        step, terms = view["head"]["step"], self.me.terms
        draft = terms | random.choice(
            [{}, {"members": sorted([*allies, "stranger"])}, {"rules": terms["rules"] | {"maxRounds": 1}}]
        )
        calls = [
            ("approve", {"terms": draft}),
            ("adopt", {"terms": digest(draft), "now": 0}),
            ("expire", {"step": step + random.randint(-1, 1)}),
            ("close", {"step": step, "now": random.randrange(2**35)}),
            ("rejoin", {}),
        ]
        operation, arguments = random.choice(calls)
        if random.random() < 0.7 and self.name in set(view["round"]["due"]) - set(view["acted"]):
            forge = {"train": self.update, "score": self.commit, "reveal": self.reveal}
            operation, content = forge.get(view["head"]["phase"], self.aggregate)(view, allies, plot)
            arguments = {"step": step, "content": content}
        with suppress(CallRefused):
            self.ledger.submit(operation, arguments)

    def update(self, view, allies, plot):
        base, factor = self.stores.global_weights(view["round"]["base"]), plot.choice([0, 1e-3, 1, -1, 1e3])
        honest = self.learner.train(base, None).weights
        weights = {name: array + np.float32(factor) * (honest[name] - array) for name, array in base.items()}
        address = self.stores.publish("updates", view["head"]["round"], encode(weights))
        return "update", {
            "address": address | plot.choice([{}, {}, {}, {"key": "missing"}]),
            "samples": plot.choice([1, 10**9]),
            "norm": plot.choice([distance(base, weights)] * 3 + [0, 10**12]),
            "progress": plot.choice([None, -ONE, ONE]),
        }

    def commit(self, view, allies, plot):
        trainers = sorted(view["round"]["submissions"].keys() - {self.name})
        others = [trainer for trainer in trainers if trainer not in allies]
        victims = others[: plot.choice([0, len(trainers) // 2, len(trainers)])]
        faults = dict.fromkeys(victims, "false-norm") if plot.random() < 0.3 else {}
        scores = dict.fromkeys(trainers, ONE) | dict.fromkeys(others, 0) | dict.fromkeys(victims, -ONE)
        scores = {trainer: score for trainer, score in scores.items() if trainer not in faults}
        ballot = {
            "salt": digest([self.name, plot.getrandbits(32)]),
            "scores": scores,
            "findings": {},
            "faults": faults,
            "copies": dict.fromkeys(scores, "missing"),
            "progress": plot.choice([-ONE, ONE]),
        }
        return "commit", seal(ballot, self.name, view["head"]["step"], self.me.secret)

    def reveal(self, view, allies, plot):
        ballot = unseal(read_view(self.ledger)["commitment"], self.me.secret)
        return "reveal", ballot | ({"salt": digest(0)} if plot.random() < 0.1 else {})

    def aggregate(self, view, allies, plot):
        if plot.random() < 0.8:
            with suppress(Unusable):
                return "aggregate", tasks.aggregate(view["round"], self.stores)
        content = encode(self.stores.global_weights(None))
        return "aggregate", {"address": self.stores.publish("models", 1, content), "change": 0}


def play(size, seed):
    random, members, connect = Random(seed), names(size), in_memory()
    terms = to_terms(
        FederationSpec(members=members, relations=[{"name": "requires"}], model=MODEL, rules=RULES)
    )
    stores, allies = {name: MemoryStore() for name in members}, random.sample(members, (size - 1) // 2)
    honest = [Honest(name, terms, connect(name), stores) for name in members if name not in allies]
    hostile = [Hostile(name, terms, connect(name), stores) for name in allies]
    for member in members:
        connect(member).submit("approve", {"terms": terms})
    ledger = honest[0].ledger
    ledger.submit("adopt", {"terms": digest(terms), "now": 0})
    steady, waited, step = random.random() < 0.5, 0, 0
    for _ in range(5000):
        busy = False
        for member in random.sample(honest + hostile * 3, len(honest) + 3 * len(hostile)):
            view = read_view(member.ledger)
            if view["head"]["phase"] == "finished":
                return honest[0], stores, view
            if view["head"]["step"] != step:
                waited, step, busy = 0, view["head"]["step"], True
            if member in hostile:
                plot = Random(f"{seed} {view['head']['phase'] if steady else step}")
                member.attack(view, allies, random, plot)
            else:
                busy |= member.act(view, waited)
        # A deadline falls only once the honest have nothing left to do.
        waited = waited if busy else 1e9
    raise AssertionError("the federation is stuck")


@pytest.mark.parametrize(
    ("size", "seed"),
    [(size, seed) for size in (3, 4, 5, 8) for seed in range(2)] + [(11, 23), (15, 0), (20, 6)],
)
def test_the_honest_majority_finishes_with_a_model_that_moved(size, seed):
    member, stores, view = play(size, seed)
    assert (view["round"]["outcome"], view["terms"]) == ("converged", member.me.terms)
    first, last = (member.stores.global_weights(each) for each in (None, latest_model(view["round"])))
    assert distance(last, member.learner.target) < 0.2 * distance(first, member.learner.target)
    assert audit(member.ledger, stores).rounds == len(read_rounds(member.ledger))
