from collections import defaultdict
from dataclasses import replace
from itertools import compress, permutations

import numpy as np
import pytest
from hypothesis import given, settings

from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.interface import Turn
from fedkg.model.network.indexed import IndexedGraph, both_ways
from fedkg.model.training.fitting import Fitted, select_model
from fedkg.model.training.holdout import Split
from fedkg.privacy import withholding
from fedkg.privacy.withholding import RARE_PATH_LINKS, Withholding, rare_path_links
from fedkg.tasks.learner import GraphLearner
from tests.model.graphs import RELATIONS, curriculum, small_graphs, without


def taught(graph, seed):
    return set(compress(graph.triples, Withholding(Split(graph, Blueprint(graph.relations)), seed).taught))


def test_a_small_graph_teaches_a_secret_share_that_outlasts_edits():
    graph = curriculum(8)
    chosen = taught(graph, seed=1)
    assert len(graph.triples) / 4 < len(chosen) < len(graph.triples) / 2
    assert len(chosen & taught(graph, seed=2)) < 0.6 * len(chosen)
    assert len(chosen - taught(Graph.of(graph.triples[2:]), seed=1)) <= 4


def test_a_larger_graph_teaches_all_that_it_does_not_validate_on():
    graph = curriculum(30)
    assert len(taught(graph, seed=1)) == len(Split(graph, Blueprint(graph.relations)).links)


def paths(links):
    """Each path of two steps, with the links that take its first step there."""
    found = defaultdict(set)
    for (one, first), (other, second) in permutations(enumerate(both_ways(links).tolist()), 2):
        if first[0] == second[0] and one != other:
            found[first[1], second[1]].add(one)
    return found


@settings(derandomize=True, deadline=None, max_examples=60)
@given(small_graphs)
def test_exactly_the_rare_paths_cost_links(graph):
    indexed = IndexedGraph(graph, RELATIONS)
    held, withheld = paths(indexed.links), rare_path_links(indexed, indexed.links)
    rare = {path: links for path, links in held.items() if len(links) <= RARE_PATH_LINKS}
    assert not rare.keys() & paths(indexed.links[~withheld]).keys()
    assert set(np.flatnonzero(withheld)) <= {each % len(withheld) for own in rare.values() for each in own}


def test_no_weight_moves_for_a_rare_path(tmp_path, monkeypatch):
    blueprint = Blueprint(("part_of", "prerequisite_of", "replaces"), ModelSettings(local_epochs=1))
    start, (common, valid) = blueprint.initial_weights(0), without(curriculum(25), every=20)
    odd_one = Triple(common.triples[0].head, "replaces", common.triples[-1].head)
    graph = replace(Graph.of([*common.triples, odd_one]), valid=valid)

    def turned():
        """Weight decay alone shortens the relation's rows, and leaves their direction."""
        update = GraphLearner(graph, blueprint, tmp_path, 0).train(start, Turn()).weights
        for name in ("path.steps", "node.steps", "hop1.steps"):
            before, after = (each[name][-2:].ravel().astype(float) for each in (start, update))
            yield 1 - before @ after / np.linalg.norm(before) / np.linalg.norm(after)

    assert max(turned()) < 1e-10
    monkeypatch.setattr(withholding, "MOST_WITHHELD", 0)
    assert min(turned()) > 1e-6


def test_a_graph_of_rare_paths_only_still_teaches():
    graph = Graph.of(Triple(f"e{n}", f"r{n}", f"e{n + 1}") for n in range(400))
    whole = Split(graph, Blueprint(graph.relations))
    assert Withholding(whole, 0).taught.sum() == pytest.approx(0.95 * len(whole.links), abs=1)


def test_a_lucky_few_links_do_not_overrule_the_usual_choice():
    usual = Fitted({}, np.ones(8))
    lucky, better = Fitted({}, np.array([0, 0, 0, 0, 0, 2, 2, 3])), Fitted({}, np.full(8, 0.9))
    assert lucky.losses.mean() < better.losses.mean()
    assert select_model([usual, lucky]) is usual
    assert select_model([usual, lucky, better]) is better


def test_a_small_graph_teaches_the_same_secret_share_of_wrong_answers_from_either_end():
    graph = curriculum(6)
    split = Split(graph, Blueprint(graph.relations))
    first, second = np.triu_indices(split.graph.size, 1)
    weights = Withholding(split, 1).pair_weights(first, second)
    assert 0.15 < (weights > 0).mean() < 0.45
    assert weights.mean() == pytest.approx(1, abs=0.25)
    assert np.array_equal(weights, Withholding(split, 1).pair_weights(second, first))
    assert not np.array_equal(weights, Withholding(split, 2).pair_weights(first, second))
