import numpy as np
import pytest

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.model.blueprint import Blueprint
from fedkg.model.file import Model
from fedkg.model.interface import Turn
from fedkg.model.training import objective
from fedkg.tasks.learner import GraphLearner
from tests.model.graphs import curriculum

BLUEPRINT = Blueprint(("part_of", "prerequisite_of"))
START = BLUEPRINT.initial_weights(0)


def learner(folder, graph=None):
    return GraphLearner(graph or curriculum(), BLUEPRINT, folder, seed=3)


def same(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_an_update_holds_the_shared_tensors_and_nothing_private(tmp_path):
    update = learner(tmp_path).train(START, Turn())
    assert {name: array.shape for name, array in update.weights.items()} == BLUEPRINT.shapes()
    assert not any(np.array_equal(update.weights[name], START[name]) for name in START)


def test_the_enhancement_is_kept_between_rounds_and_a_repeated_round_is_the_same(tmp_path):
    first = learner(tmp_path / "a").train(START, Turn()).weights
    second = learner(tmp_path / "a").train(first, Turn(2)).weights
    assert same(second, learner(tmp_path / "a").train(first, Turn(2)).weights)
    assert not same(second, learner(tmp_path / "forgetful").train(first, Turn(2)).weights)


def test_the_enhancement_feeds_back_into_the_path_weights(tmp_path, monkeypatch):
    fed = learner(tmp_path).train(START, Turn()).weights
    monkeypatch.setattr(objective, "FEEDBACK", 0.0)
    assert not np.array_equal(fed["path.value"], learner(tmp_path).train(START, Turn()).weights["path.value"])


def test_the_committee_passes_an_honest_update_and_fails_its_opposite(tmp_path):
    honest = learner(tmp_path, curriculum(seed=1)).train(START, Turn()).weights
    flipped = {name: 2 * START[name] - honest[name] for name in START}
    scores = learner(tmp_path).score(START, {"honest": honest, "flipped": flipped})
    assert scores["flipped"].score < 0 < scores["honest"].score


def test_a_ruined_global_model_costs_a_member_nothing(tmp_path):
    ruined = {name: np.zeros_like(array) for name, array in START.items()}
    completion = learner(tmp_path).complete(ruined)
    assert completion.joined == completion.alone
    assert completion.alone.link_mrr > 0.6


def test_a_relation_outside_the_terms_is_learned_locally(tmp_path):
    base = curriculum()
    extra = [(f"quiz {h}", "assesses", h) for h, r, _ in base.triples if r == "part_of"]
    member = learner(tmp_path, Graph.of([*base.triples, *extra]))
    (tmp_path / "model").write_bytes(member.complete(member.train(START, Turn()).weights).model_file)
    assert Model.load(tmp_path / "model").blueprint.relations == (*BLUEPRINT.relations, "assesses")


def test_a_graph_with_none_of_the_agreed_relations_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of the federation's relations"):
        learner(tmp_path, Graph.of([("a", "other", "b")]))
