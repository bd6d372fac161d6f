"""A graph as arrays, and views of it with some links hidden."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import FIRST_RELATION_STEP, NAME_STEP, ModelSettings
from fedkg.model.network.compiled import Floats, Ints, Mask, compiled, offsets_of
from fedkg.model.network.items import Spellings, read_items
from fedkg.progress import Progress, silent


class Adjacency(NamedTuple):
    """The steps that leave each entity, those to the least connected neighbours first."""

    start: Ints
    neighbour: Ints
    step: Ints
    weight: Floats
    """1 for a link, the likeness for a step between like entities."""
    degree: Ints
    """Links only."""


class View(NamedTuple):
    """All that the model may see of a graph. Features come from a view, so a hidden link cannot leak."""

    links: Ints
    adjacency: Adjacency
    in_context: Floats
    """What the neighbours of each entity mean."""


def reversed_links(links: Ints) -> Ints:
    return np.stack((links[:, 2], links[:, 1] ^ 1, links[:, 0]), axis=1)


def both_ways(links: Ints) -> Ints:
    return np.concatenate((links, reversed_links(links)))


class IndexedGraph:
    """A link is a row (entity, step, entity). Triples of relations outside `relations` are left out."""

    def __init__(
        self,
        graph: Graph,
        relations: Sequence[str],
        held_out: Iterable[Triple] = (),
        settings: ModelSettings | None = None,
        progress: Progress = silent,
    ) -> None:
        self.settings, self._source, self._progress = settings or ModelSettings(), graph, progress
        own = {*(t.head for t in graph.triples), *(t.tail for t in graph.triples), *graph.unlinked}
        strangers = {entity for t in held_out for entity in (t.head, t.tail)} - own
        self.entities = sorted(own) + sorted(strangers)
        self.size = len(self.entities)
        self.relations = tuple(relations)
        self.entity_index = {entity: index for index, entity in enumerate(self.entities)}
        self.step_of = {name: FIRST_RELATION_STEP + 2 * index for index, name in enumerate(relations)}
        self.step_count = FIRST_RELATION_STEP + 2 * len(relations)
        self.links = self.encode(graph.triples)

    @cached_property
    def items(self) -> Spellings:
        return read_items(self._source, self.entities, self.settings, self._progress)

    @cached_property
    def _all_steps(self) -> tuple[Ints, Floats, Ints]:
        """Links both ways and likeness steps, their weights, and the link that each rests on."""
        first, second, likeness = self.items.alike()
        name_step = np.full(len(first), NAME_STEP)
        steps = np.concatenate(
            (both_ways(self.links), np.c_[first, name_step, second], np.c_[second, name_step, first])
        )
        link_count = len(self.links)
        weights = np.concatenate((np.ones(2 * link_count, np.float32), likeness, likeness))
        link_ids = np.concatenate((np.tile(np.arange(link_count), 2), np.full(2 * len(first), link_count)))
        return np.ascontiguousarray(steps.T), weights, link_ids

    def encode(self, triples: Iterable[Triple]) -> Ints:
        entity, step = self.entity_index, self.step_of
        rows = [(entity[h], step[r], entity[t]) for h, r, t in triples if r in step]
        return np.array(rows, np.int64).reshape(-1, 3)

    def decode(self, anchor: int, step: int, target: int) -> Triple:
        head, tail = (target, anchor) if step & 1 else (anchor, target)
        return Triple(self.entities[head], self.relation_of(step), self.entities[tail])

    def relation_of(self, step: int) -> str:
        return self.relations[(step - FIRST_RELATION_STEP) // 2]

    def keys(self, anchors: Ints, steps: Ints, targets: Ints) -> Ints:
        return (anchors * self.step_count + steps) * self.size + targets

    def pair_keys(self, links: Ints) -> Ints:
        """The same number for all links between two entities, in either direction."""
        keys: Ints = np.minimum(links[:, 0], links[:, 2]) * self.size + np.maximum(links[:, 0], links[:, 2])
        return keys

    def view(self, visible: Mask | None = None) -> View:
        if visible is None:
            visible = np.ones(len(self.links), np.bool_)
        links = self.links[visible]
        degree = np.bincount(links[:, ::2].ravel(), minlength=self.size)
        (source, step, neighbour), weights, link_ids = self._all_steps
        kept = np.flatnonzero(np.append(visible, True)[link_ids])
        # Sorting packed keys is several times quicker than an argsort. Degrees past 255 tie.
        packed = (source[kept] << 8 | np.minimum(degree, 255)[neighbour[kept]]) << 30 | kept
        kept = np.sort(packed) & (2**30 - 1)
        start = offsets_of(source[kept], self.size)
        adjacency = Adjacency(start, neighbour[kept], step[kept], weights[kept], degree)
        return View(links, adjacency, self.items.in_context(links))


@compiled
def surroundings(graph: Adjacency, origin: int, ring_of: Ints, found: Ints) -> tuple[int, int]:
    """Fill `found` breadth first, and mark each entity's ring: 1 within two steps, 2 for three steps.
    Returns where the two rings end. The caller clears the marks."""
    found[0], ring_of[origin] = origin, 3
    first, last, inner = 0, 1, 1
    for level in range(3):
        count = last
        for index in range(first, last):
            for at in range(graph.start[found[index]], graph.start[found[index] + 1]):
                if count == len(found):
                    break
                if ring_of[graph.neighbour[at]] == 0:
                    ring_of[graph.neighbour[at]] = 2 if level == 2 else 1
                    found[count] = graph.neighbour[at]
                    count += 1
        first, last = last, count
        if level == 1:
            inner = count
    return inner, last


class LinkSet:
    """Answers, for many links at once and in either direction, whether each is among the given ones."""

    def __init__(self, graph: IndexedGraph, links: Ints) -> None:
        self._graph = graph
        self._keys = np.append(np.sort(graph.keys(*both_ways(links).T)), np.iinfo(np.int64).max)

    def holds(self, anchors: Ints, steps: Ints, targets: Ints) -> Mask:
        keys = self._graph.keys(anchors, steps, targets)
        found: Mask = self._keys[np.searchsorted(self._keys, keys)] == keys
        return found
