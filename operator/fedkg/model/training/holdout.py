"""A member's graph, divided into links to learn from and links to validate on."""

import hashlib
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import Blueprint
from fedkg.model.network.compiled import Ints, Mask
from fedkg.model.network.indexed import IndexedGraph, LinkSet, View
from fedkg.model.training.negatives import NegativeSampler
from fedkg.progress import Progress, silent

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 2000

Hashes = NDArray[np.uint64]


class Split:
    def __init__(
        self, source: Graph, blueprint: Blueprint, reserves: bool = False, progress: Progress = silent
    ) -> None:
        self.graph = graph = IndexedGraph(
            source, blueprint.relations, source.valid, blueprint.settings, progress
        )
        held = graph.encode(source.valid)
        # A validation link that the graph also holds tests nothing.
        held = held[~LinkSet(graph, graph.links).holds(*held.T)]
        self.learnable: Mask = np.ones(len(graph.links), np.bool_)
        if not len(held):
            self.learnable = ~_hold_out(graph, 1 + reserves)
            held = graph.links[~self.learnable]
        self.links, self.held_out = graph.links[self.learnable], held
        # By the pair's names, so that a link stays on its side when relations are added or the graph edited.
        reserved = reserves & (pair_hashes(graph, held[:, ::2], b"reserved") >= 2**63)
        self.valid, self.reserved = held[~reserved], held[reserved]
        """With `reserves`, half of the held-out links steer nothing, and so can compare two models fairly."""

    def without(self, withheld: Ints) -> "Split":
        """The same, as if the graph lacked the links of these numbers."""
        fewer = Split.__new__(Split)  # A copy would keep the cached properties.
        fewer.graph, fewer.valid, fewer.held_out = self.graph, self.valid, self.held_out
        fewer.learnable = self.learnable.copy()
        fewer.learnable[withheld] = False
        fewer.links = self.graph.links[fewer.learnable]
        return fewer

    @property
    def judged_on(self) -> Ints:
        """A graph too sparse to spare a link, such as a star, is judged on the links it has."""
        return self.valid if len(self.valid) else self.links

    @cached_property
    def view(self) -> View:
        return self.graph.view(self.learnable)

    @cached_property
    def known(self) -> LinkSet:
        return LinkSet(self.graph, self.links)

    @cached_property
    def true(self) -> LinkSet:
        return LinkSet(self.graph, np.concatenate((self.links, self.held_out)))

    @cached_property
    def sampler(self) -> NegativeSampler:
        return NegativeSampler(self.graph, self.links)

    @cached_property
    def groups(self) -> Ints:
        """For each link, the number of the group with which training hides it.

        Links go missing in training as they do in validation: a pair's links together, unless the
        validation links show that one can be missing while another of its pair is known.
        """
        pairs = self.graph.pair_keys(self.graph.links)
        if np.isin(self.graph.pair_keys(self.held_out), pairs[self.learnable]).any():
            return np.arange(len(pairs))
        return np.unique(pairs, return_inverse=True)[1]


def validation_part(graph: Graph) -> tuple[Graph, tuple[Triple, ...]]:
    """The graph that training learns from, and the links that it validates on."""
    if graph.valid:
        return graph, graph.valid
    held = _hold_out(IndexedGraph(graph, graph.relations))
    return replace(graph, triples=tuple(compress(graph.triples, ~held))), tuple(compress(graph.triples, held))


def entity_hashes(graph: IndexedGraph, key: bytes = b"") -> Hashes:
    digests = (hashlib.blake2b(name.encode(), digest_size=8, key=key).digest() for name in graph.entities)
    return np.frombuffer(b"".join(digests), "<u8")


def combine(hashes: Hashes, first: Ints, second: Ints) -> Hashes:
    products: Hashes = hashes[np.minimum(first, second)] * (hashes[np.maximum(first, second)] | np.uint64(1))
    return products


def pair_hashes(graph: IndexedGraph, ends: Ints, key: bytes = b"") -> Hashes:
    """A number for each pair that depends on its names alone, so that a choice made by it outlasts edits."""
    return combine(entity_hashes(graph, key), ends[:, 0], ends[:, 1])


def _hold_out(graph: IndexedGraph, shares: int = 1) -> Mask:
    """Whole pairs. No entity loses all of its links."""
    keys, pair_of = np.unique(graph.pair_keys(graph.links), return_inverse=True)
    ends = np.stack(np.divmod(keys, graph.size), axis=1)
    degree = np.bincount(ends.ravel(), minlength=graph.size)
    held = np.zeros(len(keys), np.bool_)
    wanted = shares * min(max(1, int(HELD_OUT_SHARE * len(keys))), MOST_HELD_OUT)
    for pair in np.argsort(pair_hashes(graph, ends), kind="stable"):
        if degree[ends[pair]].min() > 1:
            held[pair] = True
            degree[ends[pair]] -= 1
            wanted -= 1
            if not wanted:
                break
    return held[pair_of]
