"""The mechanism itself: its rates, and the graphs that it refuses."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Graph
from fedkg.privacy.response import Domain, randomise, require_workable

NOTHING = np.array([], np.int64)


def assert_rate(count, trials, rate):
    assert np.all(np.abs(count - trials * rate) < 4 * math.sqrt(trials * rate * (1 - rate)))


@pytest.mark.parametrize("epsilon", [0.1, 1, 3, 6])
def test_triples_are_kept_and_added_at_the_rates_that_epsilon_sets(epsilon):
    size, real = 600_000, np.arange(0, 600_000, 3)
    noisy = randomise(real, size, epsilon, b"key")
    kept = np.isin(noisy, real).sum()
    odds = math.exp(epsilon)
    assert_rate(kept, len(real), odds / (1 + odds))
    assert_rate(len(noisy) - kept, size - len(real), 1 / (1 + odds))


def test_every_cell_flips_at_the_same_rate_whatever_its_neighbour_does():
    trials, rate = 2000, 1 / (1 + math.e)
    flips = np.zeros((trials, 6), np.bool_)
    for trial, row in enumerate(flips):
        row[randomise(NOTHING, len(row), 1, trial.to_bytes(4))] = True
    assert_rate(flips.sum(axis=0), trials, rate)
    assert_rate((flips[:, 1:] & flips[:, :-1]).sum(axis=0), trials, rate**2)


def test_a_domain_too_large_for_memory_is_sampled():
    assert_rate(len(randomise(NOTHING, 10**13, 20, b"key")), 10**13, 1 / (1 + math.exp(20)))


@given(st.integers(2, 6), st.integers(1, 3))
def test_cells_are_all_the_triples_without_self_links(entities, relations):
    domain = Domain(tuple("abcdef"[:entities]), tuple("pqr"[:relations]))
    every = Graph.of((h, r, t) for h in domain.entities for r in domain.relations for t in domain.entities)
    assert domain.triples(range(domain.size)) == every.triples
    assert domain.cells(every.triples).tolist() == list(range(domain.size))


def test_a_refusal_names_the_lowest_epsilon_that_works():
    domain = Domain(tuple(map(str, range(40_000))), ("p", "q"))
    with pytest.raises(InputError, match="lowest workable epsilon") as refusal:
        require_workable(domain, 1, Path("graph.csv"))
    lowest = float(re.findall(r"\d+\.\d+", str(refusal.value))[-1])
    require_workable(domain, lowest, Path("graph.csv"))
    with pytest.raises(InputError):
        require_workable(domain, lowest - 0.1, Path("graph.csv"))
