from itertools import compress

import numpy as np

from fedkg.graph.core import Graph
from fedkg.model import discretion
from fedkg.model.blueprint import Blueprint
from fedkg.model.discretion import Discretion
from fedkg.model.fitting import Fitted, surest
from fedkg.model.holdout import Split
from fedkg.model.interface import Turn
from fedkg.model.learner import GraphLearner
from tests.model.graphs import curriculum


def taught(graph, seed):
    return set(compress(graph.triples, Discretion(Split(graph, graph.relations), 3, seed).taught))


def test_a_small_graph_teaches_a_secret_share_that_outlasts_edits():
    graph = curriculum(8)
    chosen = taught(graph, seed=1)
    assert len(graph.triples) / 4 < len(chosen) < len(graph.triples) / 2
    assert len(chosen & taught(graph, seed=2)) < 0.6 * len(chosen)
    assert len(chosen - taught(Graph.of(graph.triples[2:]), seed=1)) <= 4


def test_a_larger_graph_teaches_all_that_it_does_not_validate_on():
    graph = curriculum(30)
    assert len(taught(graph, seed=1)) == len(Split(graph, graph.relations).links)


def test_path_weights_move_for_a_relation_that_the_graph_lacks(tmp_path, monkeypatch):
    blueprint = Blueprint(("part_of", "prerequisite_of", "unused"))
    start = blueprint.initial_weights(0)

    def turned():
        """Weight decay alone shortens the rows, and leaves their direction."""
        update = GraphLearner(curriculum(30), blueprint, tmp_path, 0).train(start, Turn()).weights
        before, after = (each["path.steps"][-2:].ravel() for each in (start, update))
        return 1 - before @ after / np.linalg.norm(before) / np.linalg.norm(after)

    assert turned() > 0.01
    monkeypatch.setattr(discretion, "DECOY_SHARE", 0)
    assert turned() < 1e-5


def test_a_lucky_few_links_do_not_overrule_the_usual_choice():
    usual = Fitted({}, np.ones(8))
    lucky, better = Fitted({}, np.array([0, 0, 0, 0, 0, 2, 2, 3])), Fitted({}, np.full(8, 0.9))
    assert lucky.losses.mean() < better.losses.mean()
    assert surest([usual, lucky]) is usual
    assert surest([usual, lucky, better]) is better
