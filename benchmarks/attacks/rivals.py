"""Other defences, run on the same learners and attacks as the committee."""

import random
from functools import partial
from statistics import median

from fedkg.manifest.federation import Rules
from fedkg.member.runner import training_seed
from fedkg.model.interface import Turn
from fedkg.model.network.features import as_parameters
from fedkg.model.training.holdout import Split
from fedkg.model.training.validation import FOR_SCORING, Validator
from fedkg.simulate.rehearsal import Attacker
from fedkg.simulate.run import simulated_secret
from fedkg.tasks.averaging import relative_change
from fedkg_chaincode.rules.records import ONE

RIVALS = ("fedavg", "top-score", "krum", "bulyan", "median", "trimmed-mean")
MOST_ROUNDS = 12
TOP_SCORE_SEATS = 0.3


def run_rival(rival, graphs, hostile, blueprint, seed, folder, learner):
    """The final global weights. Flower's defences are told how many members are hostile."""
    honest, attackers = {}, {}
    for member, graph in graphs.items():
        own_seed = training_seed(simulated_secret(seed, member))
        learn = partial(learner, blueprint=blueprint, private=folder / member, seed=own_seed)
        if member in hostile:
            attackers[member] = Attacker(hostile[member], graph, blueprint, own_seed, learn)
        else:
            honest[member] = learn(graph)
    committee = TopScoreCommittee(graphs, hostile, blueprint, seed) if rival == "top-score" else None
    weights = blueprint.initial_weights(seed)
    for number in range(1, MOST_ROUNDS + 1):
        seated = committee.seated if committee else ()
        turn = Turn(number, age=number - 1, trainers=len(graphs) - len(seated))
        updates = {name: each.train(weights, turn) for name, each in honest.items() if name not in seated}
        seen = [update.weights for update in updates.values()]
        for name, each in attackers.items():
            if name not in seated:
                updates[name] = each.update(weights, turn, seen)
        kept = committee.select(updates) if committee else updates.values()
        before, weights = weights, flower_aggregate(rival, kept, len(hostile))
        if relative_change(before, weights) < Rules().convergence_threshold * ONE:
            break
    return weights


def flower_aggregate(rival, updates, hostile_count):
    from flwr.server.strategy import aggregate as flower

    names = list(next(iter(updates)).weights)
    results = [([update.weights[name] for name in names], update.samples) for update in updates]
    match rival:
        case "krum":
            arrays = flower.aggregate_krum(results, hostile_count, to_keep=0)
        case "bulyan":
            # Bulyan refuses to allow for more than (n - 3) / 4.
            allowed = min(hostile_count, (len(results) - 3) // 4)
            arrays = flower.aggregate_bulyan(results, allowed, flower.aggregate_krum, to_keep=0)
        case "median":
            arrays = flower.aggregate_median(results)
        case "trimmed-mean":
            arrays = flower.aggregate_trimmed_avg(results, min(hostile_count / len(results), 0.49))
        case _:
            arrays = flower.aggregate(results)
    return {name: array.astype("float32") for name, array in zip(names, arrays, strict=True)}


class TopScoreCommittee:
    """One committee keeps the better half of the updates, and their best authors succeed it."""

    def __init__(self, graphs, hostile, blueprint, seed):
        self._hostile = hostile
        self._validators = {
            member: Validator(
                Split(graph, blueprint, reserves=True), blueprint.settings.path_length, FOR_SCORING
            )
            for member, graph in graphs.items()
        }
        self.seated = random.Random(-seed - 100).sample(sorted(graphs), round(TOP_SCORE_SEATS * len(graphs)))

    def select(self, updates):
        def loss(scorer, trainer):
            if scorer in self._hostile and trainer in self._hostile:
                return 0.0
            return self._validators[scorer].loss_by_query(as_parameters(updates[trainer].weights)).mean()

        ranked = sorted(updates, key=lambda trainer: median(loss(each, trainer) for each in self.seated))
        self.seated = ranked[: len(self.seated)]
        return [updates[trainer] for trainer in ranked[: (len(ranked) + 1) // 2]]
