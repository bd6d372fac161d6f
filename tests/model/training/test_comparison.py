from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from fedkg.model.blueprint import Blueprint
from fedkg.model.gains import gain, mean_gain
from fedkg.model.training.comparison import compare
from fedkg.model.training.holdout import Split
from tests.model.graphs import curriculum, without


def test_the_interval_is_that_of_a_paired_t_test():
    alone, joined = np.random.default_rng(0).random((2, 30))
    found = gain("p", alone, joined)
    assert (found.low, found.high) == pytest.approx(tuple(ttest_rel(joined, alone).confidence_interval()))


@pytest.mark.parametrize(
    ("links", "shift", "verdict"),
    [
        (40, 0.3, "better"),
        (40, -0.3, "worse"),
        (40, 0, "no clear difference"),
        (9, 0.3, "too few links to tell"),
    ],
)
def test_the_verdict_follows_the_interval(links, shift, verdict):
    alone = np.full(links, 0.5)
    assert gain("p", alone, alone + shift + np.resize([0.1, -0.1], links)).verdict == verdict


def test_members_who_each_have_too_few_links_can_tell_together():
    alone, noise = np.full(4, 0.4), np.array([0.3, -0.3, 0.2, -0.2])
    members = [gain(None, alone, alone + noise + shift) for shift in (0.08, 0.1, 0.12, 0.1)]
    assert {each.verdict for each in members} == {"too few links to tell"}
    assert (mean_gain(members).links, mean_gain(members).verdict) == (16, "better")


def test_reserved_links_neither_train_nor_choose_a_model():
    graph = curriculum(30)
    split = Split(graph, Blueprint(graph.relations), reserves=True)
    parts = [set(split.graph.pair_keys(links)) for links in (split.links, split.judged_on, split.reserved)]
    assert all(parts)
    assert sum(map(len, parts)) == len(set.union(*parts))


def test_a_model_that_learnt_nothing_is_called_so(model):
    graph, valid = without(curriculum(20, seed=5), every=5)
    split = Split(replace(graph, valid=valid), model.blueprint, reserves=True)
    learnt = {name: model.weights[name] for name in model.blueprint.shapes()}
    blank = {name: np.zeros_like(array) for name, array in learnt.items()}
    helped, _ = compare(split, blank, learnt, "joined")
    assert helped.learnt
    assert helped.gains[0].verdict == "better"
    assert helped.gains[0].links == len(split.reserved) == sum(each.links for each in helped.gains[1:])
    assert not compare(split, blank, blank, "alone")[0].learnt
