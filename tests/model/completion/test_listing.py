from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, logit

from fedkg import api
from fedkg.graph.core import Item, ends_of
from fedkg.graph.review import Decisions, balanced_order
from fedkg.model.completion.calibration import CALIBRATION, calibrate, least_share, log_odds, regress
from fedkg.model.completion.codes import compare_codes
from fedkg.model.completion.listing import LEAST_PROBABILITY
from fedkg.model.completion.scoring import open_scorer
from tests.model.graphs import curriculum, without


@pytest.fixture(scope="module")
def completer(gappy, model):
    return api.Completer(gappy[0], model)


@pytest.fixture(scope="module")
def listed(completer):
    return completer.suggest()


def links(suggestions):
    return [each.triple for each in suggestions]


def test_implied_links_are_one_option_away_with_their_chain(gappy, completer, listed):
    implied = [each for each in completer.suggest(implied=True) if each.implied]
    assert implied and links(implied) == links(completer.review().implied)
    assert not set(links(implied)) & set(links(listed))
    assert min(each.probability for each in listed) >= LEAST_PROBABILITY
    for each in implied:
        (chain,) = each.evidence
        assert set(chain) <= set(gappy[0].triples) and (chain[0].head, chain[-1].tail) == each.triple[::2]


def test_one_relation_or_one_item_can_be_asked_for(completer, listed):
    assert set(links(completer.suggest(relation="part_of"))) == {
        t for t in links(listed) if t[1] == "part_of"
    }
    item = listed[0].triple.head
    around = completer.suggest(item=item)
    assert around[0].triple == listed[0].triple and all(item in link for link in links(around))
    for wrong in ({"relation": "uses"}, {"item": "nothing"}):
        with pytest.raises(api.InputError):
            completer.suggest(**wrong)


def test_a_prolific_relation_leaves_room_for_the_others():
    relations, chances = ["keyword"] * 2000 + ["before"] * 500, [0.4] * 2000 + [0.1] * 500
    order = balanced_order(((at, relation, at) for at, relation in enumerate(relations)), chances)
    assert [Counter(relations[at] for at in order[:top])["before"] for top in (50, 1000)] == [7, 323]


def test_one_item_does_not_fill_the_first_places():
    assert balanced_order(["arb", "arc", "drb", "bre", "asf"], [0.5, 0.49, 0.48, 0.4, 0.3]) == [0, 3, 1, 4, 2]


def test_no_suggestion_gives_a_relation_an_end_of_another_type(gappy, model, listed):
    graph, stranger = gappy[0], next(t.head for t in links(listed) if t.relation == "part_of")
    units = {link.tail for link in graph.triples if link.relation == "part_of"}
    types = {item: Item(type="unit" if item in units else "topic") for item in ends_of(graph.triples)}
    for kind, expected in (("topic", True), ("film", False)):
        typed = api.Completer(replace(graph, items=types | {stranger: Item(type=kind)}), model)
        assert any(t[:2] == (stranger, "part_of") for t in links(typed.suggest())) == expected


def test_decisions_move_the_probabilities_of_links_like_them(completer, listed):
    *decided, last = [each for each in listed if each.triple.relation == "part_of"][:5]

    def odds(**decisions):
        again = completer.suggest(decisions=Decisions(**decisions))
        assert not set(links(decided)) & set(links(again))
        return logit(next(each.probability for each in again if each.triple == last.triple))

    assert odds(rejected=frozenset(links(decided))) < logit(last.probability) - 1
    assert odds(accepted=frozenset(links(decided))) > logit(last.probability)


def test_an_accepted_link_counts_alike_before_and_after_it_is_applied(gappy, model, completer, listed):
    decisions = Decisions(
        frozenset(links(listed[:4])), frozenset([listed[4].triple, api.Triple("x", "y", "z")])
    )
    applied = api.Completer(decisions.carried_out(gappy[0]), model)
    assert completer.suggest(decisions=decisions) == applied.suggest(decisions=decisions)


def test_a_doubt_that_was_settled_is_not_raised_again(gappy, model):
    known = next(link for link in gappy[0].triples if link.relation == "part_of")
    slip = api.Triple(*known[::-1])
    completer = api.Completer(api.Graph.of({*gappy[0].triples, slip} - {known}), model)
    assert slip in links(completer.review().doubts)
    assert slip not in links(completer.review(Decisions(kept=frozenset([slip]))).doubts)


def test_a_shorter_calibration_of_an_older_model_keeps_its_meaning(gappy, model):
    weights = np.array([0, 0, 0, -1, 2, 0], np.float32)
    older = api.Completer(gappy[0], replace(model, weights=model.weights | {CALIBRATION: weights}))
    stated = {(each.triple.relation, round(each.probability, 3)) for each in older.suggest()}
    assert stated == {("part_of", 0.731), ("prerequisite_of", 0.269)}


def test_a_relation_that_validation_shows_to_be_whole_gets_lower_odds(model, monkeypatch):
    graph, gone = without(curriculum(units=60, seed=3), every=11)
    scorer = open_scorer(graph, model)
    hidden = scorer.graph.encode(gone)

    def odds_lost(valid):
        estimated = calibrate(scorer, valid, model.blueprint)
        with monkeypatch.context() as patch:
            patch.setattr("fedkg.model.completion.calibration.least_share", lambda labels: 0)
            supposed = calibrate(scorer, valid, model.blueprint)
        scorers = (
            open_scorer(graph, replace(model, weights=model.weights | {CALIBRATION: each}))
            for each in (supposed, estimated)
        )
        before, after = (log_odds(each, hidden, np.zeros(len(hidden), np.bool_)) for each in scorers)
        return (before - after).mean()

    assert odds_lost(hidden) > 1 > odds_lost(hidden[::2])


def test_the_labelled_share_is_bounded_from_below_by_the_best_candidates():
    tail = np.zeros(1000, np.bool_)
    assert least_share(np.append(np.ones(100, np.bool_), tail)) > 0.95
    assert 0.4 < least_share(np.append(np.arange(100) % 2 == 1, tail)) < 0.5
    assert least_share(np.append(True, tail)) < 0.2 and least_share(tail) == 0


def test_codes_tell_the_order_and_the_department():
    ids = ["CS 101", "CS 104", "MA 20", "MA 7", "PH 1", "Seminar", "9" * 400]
    links = np.array([[0, 2, 1], [1, 2, 0], [3, 2, 1], [3, 4, 1], [4, 2, 1], [5, 2, 0], [6, 2, 0]])
    assert compare_codes(ids, np.array([[2, 2, 0]]), links).T.tolist() == [
        [1, 1, 0.5, 0],
        [-1, 1, 0.5, 0],
        [1, 0, 0, 1],
        [1, 0, 0, 0],
        [1, 0, 0, 0],
        [0, 0, 0, 0],
        [-1, 0, 0, 0],
    ]


def test_a_new_item_gets_suggestions_from_its_name(gappy, model):
    graph = gappy[0]
    topic, _, unit = next(link for link in graph.triples if link.relation == "part_of")
    completer = api.Completer(replace(graph, unlinked=(new := f"{topic} 2",)), model)
    assert any(new in link for link in links(completer.suggest()))
    around = links(completer.suggest(item=new))
    assert len(around) >= 5 and {topic, unit} & ends_of(around)


def test_the_regression_finds_the_true_odds_when_half_of_the_positives_are_unlabelled():
    random = np.random.default_rng(0)
    signal = random.normal(size=20_000)
    labels = (random.random(len(signal)) < expit(3 * signal - 1)) & (random.random(len(signal)) < 0.5)
    design = csr_array(np.column_stack((signal, np.ones(len(signal)))))
    assert regress(design, 0 * signal, labels, np.full(2, 0.1), 0.5) == pytest.approx([3, -1], abs=0.25)
