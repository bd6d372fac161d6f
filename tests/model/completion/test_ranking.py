import numpy as np
import pytest

from fedkg import api
from fedkg.graph.core import Graph
from fedkg.model.blueprint import Blueprint
from fedkg.model.completion import scoring, shortlist
from fedkg.model.completion.evaluation import Ranking, filtered_ranks
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.features import as_parameters
from fedkg.model.network.indexed import IndexedGraph
from fedkg.model.network.names import compare_names, index_names
from fedkg.model.network.paths import find_paths
from fedkg.model.training.holdout import Split
from tests.model.graphs import curriculum


def test_ranks_skip_other_true_answers_and_share_ties():
    scores = np.array([[9, 5, 5, 5, 1], [1, 2, 3, 4, 5], [np.nan, 0, 0, 0, 0]], np.float32)
    left_out = np.zeros(scores.shape, bool)
    left_out[1, [0, 3, 4]] = True
    ranks = filtered_ranks(scores, np.array([1, 0, 0]), left_out)
    assert ranks.tolist() == [3, 3, 5]
    assert Ranking.of(np.array([1, 1.5, 4])) == Ranking(3, pytest.approx(23 / 36), 1 / 3, 2 / 3, 1)


def test_weighted_negatives_stand_for_every_other_entity_once():
    source = curriculum()
    split = Split(source, Blueprint(source.relations))
    anchor, step, _ = split.links[0]
    draws = 4000
    drawn, weights = split.sampler.draw(
        split.view.adjacency, np.full(draws, anchor), np.full(draws, step), 5, np.random.default_rng(0)
    )
    share = np.bincount(drawn.ravel(), weights.ravel()) / draws
    assert np.delete(share, anchor) == pytest.approx(1, abs=0.2)


def test_own_holdout_takes_whole_pairs_and_strands_nobody():
    base = curriculum()
    source = Graph.of([*base.triples, *((t, "follows", h) for h, _, t in base.triples)])
    split = Split(source, Blueprint(source.relations))
    assert len(split.valid) == pytest.approx(len(source.triples) / 10, abs=2)
    assert not np.isin(split.graph.pair_keys(split.valid), split.graph.pair_keys(split.links)).any()
    assert split.view.adjacency.degree.min() > 0


def test_short_paths_to_a_hub_are_found_from_both_ends():
    star = [(str(leaf), "in", "0") for leaf in range(1, 3000)]
    graph = IndexedGraph(
        Graph.of([*star, ("9999", "needs", "2999"), ("2999", "needs", "9998")]), ["in", "needs"]
    )
    ends = np.array([graph.entity_index[name] for name in ("9999", "0")])
    paths = find_paths(graph.view().adjacency, ends, ends[::-1].copy(), 3, graph.step_count)
    assert paths.steps[paths.kind].tolist() == [[4, 2, 0], [3, 5, 0]]


def test_a_shortlist_that_holds_all_within_reach_changes_no_answer(monkeypatch):
    source = curriculum()
    graph = IndexedGraph(Graph(source.triples, unlinked=("7",)), source.relations)
    scorer = Scorer(as_parameters(Blueprint(source.relations).initial_weights(0)), graph, graph.view())
    anchors, steps = np.arange(graph.size), np.full(graph.size, 4)
    exact = scorer.all_answers(anchors, steps)
    monkeypatch.setattr(scoring, "SEARCHED_WHOLE", 0)
    assert scorer.all_answers(anchors, steps) == pytest.approx(exact, abs=1e-5)
    monkeypatch.setattr(shortlist, "SHORTLIST", 3)
    monkeypatch.setattr(scoring, "OTHER_END_SHARE", 0)
    searched = ~np.isclose(
        scorer.all_answers(anchors, steps),
        scorer.links(anchors, steps, np.tile(anchors, (graph.size, 1)), with_paths=False),
        atol=1e-5,
    )
    assert searched.sum(axis=1).max() == 3


def test_names_compare_across_case_and_script_but_not_as_bare_ids():
    names = index_names(
        ["Fractions", "ＦＲＡＣＴＩＯＮＳ", "Volcanoes", "重力", "重力势能", "10001", "10002"]
    )
    same, unlike, chinese, ids = compare_names(names, np.array([0, 0, 3, 5]), np.array([1, 2, 4, 6]))
    assert same[0] == pytest.approx(1)
    assert unlike[0] < 0.1 < chinese[0]
    assert not ids.any()


def test_validation_links_that_the_graph_holds_are_replaced_by_a_holdout():
    source = curriculum()
    split = Split(Graph(source.triples, valid=source.triples[::10]), Blueprint(source.relations))
    assert len(split.valid)
    assert not split.known.holds(*split.valid.T).any()


def test_path_search_gives_the_same_on_any_number_of_threads(monkeypatch):
    graph = IndexedGraph(curriculum(), curriculum().relations)
    anchors, targets = np.divmod(np.arange(graph.size**2), graph.size)
    found = []
    for threads in (1, 2):
        monkeypatch.setattr("torch.get_num_threads", lambda threads=threads: threads)
        found.append(find_paths(graph.view().adjacency, anchors, targets, 3, graph.step_count))
    assert all(map(np.array_equal, *found))


def test_evaluation_is_by_relation_and_skips_test_links_that_the_graph_holds(gappy, model):
    graph, test = gappy
    plain, padded = (api.evaluate(graph, model, links) for links in (test, [*test, *graph.triples[:5]]))
    assert (padded.in_graph, padded.links) == (5, plain.links)
    assert {name: each.queries for name, each in plain.by_relation.items()} == {
        name: 2 * sum(link.relation == name for link in test) for name in graph.relations
    }
