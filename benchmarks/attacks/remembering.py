"""A learner that repeats no work. Runs under different attacks agree until a hostile update first counts."""

import hashlib
import pickle

from fedkg.atomic import write_atomically
from fedkg.model.interface import Accuracy, Completion
from fedkg.model.vectors import flatten
from fedkg.tasks.learner import AFTER_ALL_ROUNDS, GraphLearner


class RememberingLearner(GraphLearner):
    """Every call of a learner is repeatable, so a result is kept in `memory` under a digest of its inputs."""

    def __init__(self, memory, graph, blueprint, private, seed, completes=False):
        super().__init__(graph, blueprint, private, seed)
        self._memory, self._completes = memory, completes
        self._identity = hashlib.sha256(repr((graph.triples, graph.valid, blueprint, seed)).encode())

    def train(self, weights, turn):
        checkpoint = self._checkpoint(turn.round)

        def with_checkpoint():
            return GraphLearner.train(self, weights, turn), checkpoint.read_bytes()

        update, saved = self._recall(with_checkpoint, repr(turn), [weights], turn.round)
        write_atomically(checkpoint, saved)
        return update

    def score(self, weights, updates):
        label = f"scores {list(updates)}"
        return self._recall(
            lambda: GraphLearner.score(self, weights, updates), label, [weights, *updates.values()]
        )

    def complete(self, weights, decisions=None, progress=None):
        if not self._completes:
            return Completion(b"", [], Accuracy(0, 0), Accuracy(0, 0))
        return self._recall(
            lambda: GraphLearner.complete(self, weights), "complete", [weights], AFTER_ALL_ROUNDS
        )

    def _recall(self, compute, label, models, before_round=0):
        digest = self._identity.copy()
        digest.update(label.encode())
        for weights in models:
            digest.update(flatten(weights).tobytes())
        for path in self._checkpoints_before(before_round)[-1:]:
            digest.update(path.read_bytes())
        if not (record := self._memory / digest.hexdigest()).exists():
            write_atomically(record, pickle.dumps(compute()))
        return pickle.loads(record.read_bytes())
