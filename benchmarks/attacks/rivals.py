"""Flower's robust aggregates, with the same learners, attackers and server optimiser as the committee."""

import math
from statistics import median

import numpy as np

from fedkg.model.interface import Judgement
from fedkg.model.vectors import flatten, unflatten
from fedkg_chaincode.rules.records import ONE

RIVALS = ("median", "trimmed-mean")


class PassingLearner:
    """Trains and reports progress as `learner` does, and passes every update unseen."""

    def __init__(self, learner):
        self.train, self.loss = learner.train, learner.loss

    def score(self, weights, updates):
        return dict.fromkeys(updates, Judgement(1.0))


def rival_aggregate(rival, round_, stores, hostile_count):
    """The round's base and its global model. The trimmed mean is told how many members are hostile."""
    from flwr.server.strategy import aggregate as flower

    base, plan = stores.global_weights(round_["base"]), round_["plan"]
    start, previous = flatten(base), flatten(stores.global_weights(round_["optimiser"]["previous"]))
    steps = [flatten(stores.read_any(each["addresses"])[1]) - start for each in round_["accepted"]]
    results = [([step], 1) for step in steps]
    if rival == "median":
        (step,) = flower.aggregate_median(results)
    else:
        (step,) = flower.aggregate_trimmed_avg(results, min(hostile_count / len(results), 0.49))
    stretch = min(median(map(np.linalg.norm, steps)) / np.linalg.norm(step), math.sqrt(len(steps)))
    moved = (step * stretch * plan["step_factor"] + (start - previous) * plan["momentum_factor"]) / ONE
    return base, unflatten(start + moved, base)
