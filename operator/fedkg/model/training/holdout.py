"""A member's graph, divided into links to learn from and links to validate on."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fedkg.graph.core import Graph, Triple
from fedkg.model.network.compiled import Ints, Mask
from fedkg.model.network.indexed import IndexedGraph, LinkSet, View
from fedkg.model.training.negatives import NegativeSampler

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 2000


class Split:
    def __init__(self, source: Graph, relations: Sequence[str]) -> None:
        self.graph = graph = IndexedGraph(source, relations, source.valid)
        valid = graph.encode(source.valid)
        # A validation link that the graph also holds tests nothing.
        self.valid = valid[~LinkSet(graph, graph.links).holds(*valid.T)]
        self.learnable: Mask = np.ones(len(graph.links), np.bool_)
        if not len(self.valid):
            self.learnable = ~_hold_out(graph)
            self.valid = graph.links[~self.learnable]
        self.links = graph.links[self.learnable]

    def without(self, withheld: Ints) -> "Split":
        """The same, as if the graph lacked the links of these numbers."""
        fewer = Split.__new__(Split)  # A copy would keep the cached properties.
        fewer.graph, fewer.valid, fewer.learnable = self.graph, self.valid, self.learnable.copy()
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
    def sampler(self) -> NegativeSampler:
        return NegativeSampler(self.graph, self.links)

    @cached_property
    def groups(self) -> Ints:
        """For each link, the number of the group with which training hides it.

        Links go missing in training as they do in validation: a pair's links together, unless the
        validation links show that one can be missing while another of its pair is known.
        """
        pairs = self.graph.pair_keys(self.graph.links)
        if np.isin(self.graph.pair_keys(self.valid), pairs[self.learnable]).any():
            return np.arange(len(pairs))
        return np.unique(pairs, return_inverse=True)[1]


def validation_part(graph: Graph) -> tuple[Graph, tuple[Triple, ...]]:
    """The graph that training learns from, and the links that it validates on."""
    if graph.valid:
        return graph, graph.valid
    held = _hold_out(IndexedGraph(graph, graph.relations))
    return replace(graph, triples=tuple(compress(graph.triples, ~held))), tuple(compress(graph.triples, held))


def pair_hashes(graph: IndexedGraph, ends: Ints, key: bytes = b"") -> NDArray[np.uint64]:
    """A number for each pair that depends on its names alone, so that a choice made by it outlasts edits."""
    digests = (hashlib.blake2b(name.encode(), digest_size=8, key=key).digest() for name in graph.entities)
    hashes = np.frombuffer(b"".join(digests), "<u8")
    products: NDArray[np.uint64] = hashes[ends.min(axis=1)] * (hashes[ends.max(axis=1)] | np.uint64(1))
    return products


def _hold_out(graph: IndexedGraph) -> Mask:
    """Whole pairs. No entity loses all of its links."""
    keys, pair_of = np.unique(graph.pair_keys(graph.links), return_inverse=True)
    ends = np.stack(np.divmod(keys, graph.size), axis=1)
    degree = np.bincount(ends.ravel(), minlength=graph.size)
    held = np.zeros(len(keys), np.bool_)
    wanted = min(max(1, int(HELD_OUT_SHARE * len(keys))), MOST_HELD_OUT)
    for pair in np.argsort(pair_hashes(graph, ends), kind="stable"):
        if degree[ends[pair]].min() > 1:
            held[pair] = True
            degree[ends[pair]] -= 1
            wanted -= 1
            if not wanted:
                break
    return held[pair_of]
