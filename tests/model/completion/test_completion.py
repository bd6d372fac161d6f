from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from fedkg import api
from fedkg.graph.core import Graph
from fedkg.graph.review import LIKE
from fedkg.model.blueprint import Blueprint
from fedkg.model.completion.constraints import Constraints
from fedkg.model.completion.orders import Orders
from fedkg.model.network.indexed import IndexedGraph
from tests.model.graphs import curriculum, without


@pytest.fixture(scope="module")
def completer(gappy, model):
    return api.Completer(gappy[0], model)


def test_the_removed_links_head_the_list(gappy, completer):
    _, gone = gappy
    suggestions = completer.suggest(implied=True)  # A chain implies some of them.
    assert len({s.triple for s in suggestions[: len(gone)]} & set(gone)) >= 0.7 * len(gone)
    chances = [s.probability for s in suggestions]
    assert chances == sorted(chances, reverse=True)
    assert 0 < chances[-1] < chances[0] < 1


def test_probabilities_add_up_to_about_the_links_that_are_missing(model):
    graph, gone = without(curriculum(units=40, seed=1), every=11)
    suggestions = api.Completer(graph, model).suggest()
    found = sum(s.triple in gone for s in suggestions)
    assert found / 2 < sum(s.probability for s in suggestions) < found * 2


def test_evidence_is_a_path_of_real_links_from_head_to_tail(gappy, completer):
    suggestions = completer.suggest()
    assert all(s.evidence for s in suggestions[:10])
    for suggestion in suggestions:
        for path in suggestion.evidence:
            here = suggestion.triple.head
            for step in path:
                assert step.relation == LIKE or step in gappy[0].triples
                (here,) = {step.head, step.tail} - {here}
            assert here == suggestion.triple.tail


def test_even_a_model_that_likes_everything_suggests_nothing_unsound(gappy, model, monkeypatch):
    monkeypatch.setattr("fedkg.model.completion.candidates.LEAST_LOGIT", -1000)
    graph = gappy[0]
    eager = model.weights["private.calibration"] * 0
    completer = api.Completer(graph, replace(model, weights=model.weights | {"private.calibration": eager}))
    suggested = [s.triple for s in completer.suggest()]
    assert len(suggested) > 200
    assert not {*graph.triples, *((t, r, h) for h, r, t in graph.triples)} & set(suggested)
    for relation in graph.relations:
        assert nx.is_directed_acyclic_graph(
            nx.DiGraph((h, t) for h, r, t in [*graph.triples, *suggested] if r == relation)
        )


@pytest.mark.parametrize(
    ("links", "terms", "closes_loop"),
    [
        ("ab bc", {}, False),
        ("ab bc", {"symmetric": frozenset("r")}, True),
        ("ab bc de ef fd", {}, True),
        ("ab bc de ef fd", {"acyclic": frozenset("r")}, False),
    ],
)
def test_a_cycle_is_refused_where_the_terms_or_the_data_forbid_it(links, terms, closes_loop):
    graph = IndexedGraph(Graph.of((h, "r", t) for h, t in links.split()), ["r"])
    constraints = Constraints(Orders(graph, graph.links, Blueprint(("r",), **terms)))
    assert not any(constraints.admit(head, 2, tail) for head, tail in ((0, 0), (1, 0)))
    assert constraints.admit(2, 2, 0) == closes_loop


def test_a_rejected_link_is_not_suggested_again(completer):
    first, second = completer.suggest(top=2)
    again = [each.triple for each in completer.suggest(rejected={first.triple})]
    assert first.triple not in again and second.triple in again


def test_predict_answers_each_kind_of_query_and_skips_known_links(gappy, completer):
    graph, gone = gappy
    head, relation, tail = link = next(t for t in gone if t.relation == "part_of")
    for query in ((head, relation, None), (None, relation, tail), (head, None, tail)):
        answers = completer.predict(*query, top=1000)
        assert link in [answer.triple for answer in answers[:3]]
        assert not {answer.triple for answer in answers} & set(graph.triples)
        assert sum(answer.score for answer in answers) == pytest.approx(1)


def test_a_model_serves_a_graph_with_other_entities(model):
    graph, gone = without(curriculum(seed=5), every=11)
    found = api.evaluate(graph, model, gone)
    assert found.relations.hits_at_1 > 0.9
    assert found.links.mrr > 0.7


def test_same_seed_same_bytes(gappy, model):
    assert api.train(gappy[0]).to_bytes() == model.to_bytes()
    assert api.train(gappy[0], seed=1).to_bytes() != model.to_bytes()


@pytest.mark.parametrize("links", ["ab", "ab ac ad ae", "ab bc ca", "12 23 34"])
def test_tiny_graphs_train_and_complete(links):
    graph = Graph.of((h, "r", t) for h, t in links.split())
    model = api.train(graph)
    assert all(np.isfinite(array).all() for array in model.weights.values())
    assert not {s.triple for s in api.Completer(graph, model).suggest()} & set(graph.triples)


def test_planted_errors_are_the_most_doubtful_links(model):
    triples = list(curriculum(seed=2).triples)
    chained = [t for t in triples if t.relation == "prerequisite_of"]
    member = next(t for t in triples if t.relation == "part_of")
    backwards = (member.tail, "part_of", member.head)
    stray = (chained[0].head, "prerequisite_of", chained[-1].tail)
    graph = Graph.of({*triples, backwards, stray} - {member})
    doubts = api.Completer(graph, model).doubts()
    assert len(doubts) == len(graph.triples)
    found = {doubt.triple: doubt.looks_reversed for doubt in doubts[:4]}
    assert (found[backwards], found[stray]) == (True, False)
