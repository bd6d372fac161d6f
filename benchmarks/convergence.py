"""Has a federation that says "converged" finished learning? Train on for as many rounds again."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.finished import Finished
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg import api
from fedkg.member.runner import training_seed
from fedkg.member.secret import simulated_secret
from fedkg.model.blueprint import Weights
from fedkg.model.interface import Turn
from fedkg.tasks.averaging import average
from fedkg.tasks.learner import GraphLearner
from fedkg_chaincode.rules.records import ONE, Plan

SHRINKING_ROUNDS = 2


def convergence(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name in ("marble+items", "us-cs"):
            finished = [Finished(runs, name, seed) for seed in SEEDS]
            before = np.array([_mrr(run, run.weights(run.rounds[-1]["model"])) for run in finished])
            after = np.array([_mrr(run, _trained_on(run)) for run in finished])
            yield name, spread(before), spread(after), ", ".join(f"{gain:+.3f}" for gain in after - before)

    header = ("Federation", "Converged", "Twice the rounds", "Gain, by seed")
    print_table("The global model's MRR on validation links", header, rows())


def _trained_on(run: Finished) -> Weights:
    """Each round is played again, with its trainers and shares, at the full rate until the last two."""
    weights = previous = run.weights(run.rounds[-1]["model"])
    rules, plans = run.spec.rules, [each["plan"] for each in run.rounds if each["plan"]]
    with TemporaryDirectory() as folder:
        learners = {
            member: GraphLearner(graph, run.blueprint, Path(folder, member), _own_seed(run, member))
            for member, graph in run.graphs.items()
        }
        for done, plan in enumerate(plans, 1):
            turn = Turn(len(plans) + done, trainers=len(plan["shares"]))
            updates = {member: learners[member].train(weights, turn).weights for member in plan["shares"]}
            rate = ONE * rules.rate_decay ** max(0, done + SHRINKING_ROUNDS - len(plans))
            factors = {
                "step_factor": rate * rules.server_rate,
                "momentum_factor": rate * rules.server_momentum,
            }
            previous, weights = (
                weights,
                average(weights, Plan(**plan | factors), updates.__getitem__, previous),
            )
    return weights


def _own_seed(run: Finished, member: str) -> int:
    return training_seed(simulated_secret(run.seed, member))


def _mrr(run: Finished, weights: Weights) -> float:
    model = api.Model(run.blueprint, weights)
    rankings = [api.evaluate(graph, model, graph.valid).links for graph in run.graphs.values()]
    return float(np.average([each.mrr for each in rankings], weights=[each.queries for each in rankings]))
