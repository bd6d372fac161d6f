"""The three tasks of a round. Each reads what the ledger points at, and returns what is to go on it."""

import logging
import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fedkg.model.blueprint import Weights
from fedkg.model.interface import Learner, Turn
from fedkg.retry import retry
from fedkg.store.weights import Unusable, WeightStores, encode, may_pass
from fedkg.tasks.averaging import average, distance, relative_change
from fedkg_chaincode.rules.records import ONE, Address, Aggregate, Ballot, Round, Submission, committee
from fedkg_chaincode.rules.shapes import MAX_NORM

log = logging.getLogger(__name__)

PARALLEL_READS = 8
PAUSES_SECONDS = (1.0, 1.0)


def train(round_: Round, member: str, attempt: int, stores: WeightStores, learner: Learner) -> Submission:
    base = stores.global_weights(round_["base"])
    age = 0 if "optimiser" in round_ else round_["age"]
    update = learner.train(base, Turn(round_["number"], attempt, age, len(round_["trainers"])))
    # Training that has diverged is submitted all the same, so that its verdict says so.
    finite = {name: np.nan_to_num(array) for name, array in update.weights.items()}
    submission = Submission(
        address=stores.publish("updates", round_["number"], encode(update.weights)),
        samples=max(1, update.samples),
        norm=min(distance(base, finite), MAX_NORM),
    )
    if "optimiser" in round_:
        seated = member in committee(round_)
        submission["progress"] = None if seated else _progress(round_, base, stores, learner)
    return submission


def score(round_: Round, member: str, salt: str, stores: WeightStores, learner: Learner) -> Ballot:
    """Judge the others' updates and keep a copy of each. A store that is down is tried for a while."""
    base = stores.global_weights(round_["base"])
    give_up_at = time.monotonic() + stores.patience
    ballot = Ballot(salt=salt, scores={}, findings={}, faults={}, copies={})
    if "optimiser" in round_:
        ballot["progress"] = _progress(round_, base, stores, learner)

    def fetch(trainer: str) -> Weights | None:
        submission = round_["submissions"][trainer]
        try:
            content, weights = _read_patiently(stores, submission["address"], give_up_at)
            if "optimiser" in round_ and submission["norm"] != min(distance(base, weights), MAX_NORM):
                raise Unusable("false-norm", "it is not of the stated length")
        except Unusable as error:
            log.warning("%s cannot use the update of %s: %s", member, trainer, error)
            if trainer != member:
                ballot["faults"][trainer] = error.fault
            return None
        if trainer != member:
            ballot["copies"][trainer] = stores.publish("copies", round_["number"], content)["key"]
        return weights

    trainers = sorted(round_["submissions"])
    with ThreadPoolExecutor(PARALLEL_READS) as readers:
        fetched = zip(trainers, readers.map(fetch, trainers), strict=True)
        updates = {trainer: weights for trainer, weights in fetched if weights is not None}
    if ballot["copies"]:
        for trainer, judgement in learner.score(base, updates).items():
            if trainer != member:
                ballot["scores"][trainer] = _millionths(judgement.score)
                if judgement.finding and (judgement.finding != "outlying" or "optimiser" in round_):
                    ballot["findings"][trainer] = judgement.finding
    return ballot


def aggregate(round_: Round, stores: WeightStores) -> Aggregate:
    content, change = compute_aggregate(round_, stores)
    return Aggregate(address=stores.publish("models", round_["number"], content), change=change)


def compute_aggregate(round_: Round, stores: WeightStores) -> tuple[bytes, int]:
    """The round's global model as a file, and how much it changed."""
    assert round_["plan"] is not None
    base = stores.global_weights(round_["base"])
    addresses = {update["member"]: update["addresses"] for update in round_["accepted"]}
    previous = stores.global_weights(round_["optimiser"]["previous"]) if "optimiser" in round_ else None
    weights = average(base, round_["plan"], lambda member: stores.read_any(addresses[member])[1], previous)
    return encode(weights), relative_change(base, weights)


def _progress(round_: Round, base: Weights, stores: WeightStores, learner: Learner) -> int:
    best = round_["optimiser"]["best"]
    if best == round_["base"]:
        return 0
    return _millionths(learner.loss(stores.global_weights(best)) - learner.loss(base))


def _read_patiently(stores: WeightStores, address: Address, give_up_at: float) -> tuple[bytes, Weights]:
    patience = give_up_at - time.monotonic()
    return retry(lambda: stores.read(address), when=may_pass, pauses=PAUSES_SECONDS, patience=patience)


def _millionths(score: float) -> int:
    # Hostile weights can drive a model's loss to NaN.
    return -ONE if math.isnan(score) else round(min(max(score, -1), 1) * ONE)
