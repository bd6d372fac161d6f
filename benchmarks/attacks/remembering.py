"""A learner that repeats no work. Runs under different attacks agree until a hostile update first counts."""

import hashlib
import pickle

from fedkg.model.vectors import flatten
from fedkg.tasks.learner import GraphLearner


def recall(memory, key, compute):
    if not (record := memory / hashlib.sha256(repr(key).encode()).hexdigest()).exists():
        memory.mkdir(parents=True, exist_ok=True)
        record.with_suffix(".part").write_bytes(pickle.dumps(compute()))
        record.with_suffix(".part").replace(record)
    return pickle.loads(record.read_bytes())


def fingerprint(weights):
    return hashlib.sha1(flatten(weights).astype("f4")).hexdigest()


class RememberingLearner(GraphLearner):
    """Every call of a learner is repeatable, so a result is kept in `memory` under a digest of its inputs."""

    def __init__(self, memory, graph, blueprint, private, seed):
        super().__init__(graph, blueprint, private, seed)
        self._memory = memory
        content = graph.triples, graph.valid, graph.labels, blueprint.relations, blueprint.settings, seed
        self._identity = hashlib.sha256(repr(content).encode()).hexdigest()

    def train(self, weights, turn):
        checkpoint, train = self._checkpoint(turn.round), super().train
        earlier = [
            hashlib.sha1(path.read_bytes()).digest() for path in self._checkpoints_before(turn.round)[-1:]
        ]
        key = self._identity, fingerprint(weights), turn, earlier
        update, saved = recall(self._memory, key, lambda: (train(weights, turn), checkpoint.read_bytes()))
        self._folder.mkdir(parents=True, exist_ok=True)
        checkpoint.write_bytes(saved)
        return update

    def loss(self, weights):
        loss = super().loss
        return recall(self._memory, (self._identity, fingerprint(weights)), lambda: loss(weights))
