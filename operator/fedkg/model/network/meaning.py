"""Evidence from what texts mean, with no parameter per entity and no table of all pairs."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from fedkg.model.blueprint import CONTRASTS, TOPIC_CODE, ModelSettings, uniform
from fedkg.model.network.compiled import Floats, Ints, compiled, vectorised
from fedkg.model.network.encoder import encode
from fedkg.progress import Progress

RANKED = 32
NEAREST = 5
LEAST_LIKENESS = 0.1
LEAF = 2048
TREES = 4
TOPIC_SHARPNESS = 1.5
# An id such as 00260881 or /m/027rn has no word, and an encoder would only make up a meaning for it.
_WORD = re.compile(r"(?<![\w/])[^\W\d_]{3}|[\u2e80-\U0002ffff]")


class Meaning:
    """An entity whose text has no word gets zeros throughout."""

    def __init__(self, texts: Sequence[str], settings: ModelSettings, progress: Progress) -> None:
        self._worded = np.flatnonzero([settings.has_encoder and bool(_WORD.search(text)) for text in texts])
        self._count = len(texts)
        self._encoded = np.zeros((0, 0), np.float32)
        self.contrasts = np.zeros((len(texts), len(CONTRASTS)), np.float32)
        """Where each entity lies between two fixed phrases, among this graph's entities."""
        centred = self._encoded
        if len(self._worded):
            poles = [phrase for pair in CONTRASTS for phrase in pair]
            vectors = encode(
                [*poles, *(texts[entity] for entity in self._worded.tolist())], settings, progress
            )
            self._encoded = vectors[len(poles) :]
            # All of one school's texts are alike in being about its subject.
            centred = self._encoded - self._encoded.mean(axis=0)
            along = centred @ (vectors[1 : len(poles) : 2] - vectors[: len(poles) : 2]).T
            self.contrasts[self._worded] = along / (2 * along.std(axis=0) + 1e-6)
        self._vectors = self._by_entity(_unit(centred))
        self._nearest, self._likeness = nearest_vectors(self._vectors[self._worded])

    def nearest(self) -> tuple[Ints, Ints, Floats]:
        """Each entity with those nearest to it in meaning, and their cosines."""
        rows, ranks = np.nonzero(self._likeness[:, :NEAREST] >= LEAST_LIKENESS)
        return self._worded[rows], self._worded[self._nearest[rows, ranks]], self._likeness[rows, ranks]

    def in_context(self, links: Ints) -> Floats:
        """For each entity three unit vectors: its own, the mean of its links' tails, and of their heads."""
        return _in_context(self._vectors, links)

    def compare(self, in_context: Floats, anchors: Ints, targets: Ints) -> Floats:
        """The nine cosines of two entities' vectors, and how high each ranks among the other's nearest."""
        return _compare(in_context, self._ranked, anchors, targets)

    @cached_property
    def topic_codes(self) -> Floats:
        """Random Fourier features, the same for a text at every member. Unlike the vectors themselves, they
        are nearly orthogonal for two topics of one subject, so a product of their projections can tell
        which links to which."""
        width = self._encoded.shape[1]
        draws = uniform(np.random.PCG64(0), (width + 1, TOPIC_CODE))
        waves = np.cos(self._encoded @ (draws[:-1] * (3**0.5 * TOPIC_SHARPNESS)) + np.pi * draws[-1])
        return self._by_entity(_unit(waves))

    @cached_property
    def _ranked(self) -> Floats:
        return self._by_entity(self._likeness)

    def _by_entity(self, rows: Floats) -> Floats:
        table = np.zeros((self._count, rows.shape[1]), np.float32)
        table[self._worded] = rows
        return table


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6), np.float32)


def nearest_vectors(vectors: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest others and their cosines, best first. Exact up to LEAF rows. Past that, only those
    are found that share a leaf with it in one of several random trees."""
    count, random = len(vectors), np.random.default_rng(0)
    trees, wanted = 1 if count <= LEAF else TREES, max(0, min(RANKED, count - 1))
    found, cosines = (
        np.zeros((count, trees * wanted), np.int64),
        np.zeros((count, trees * wanted), np.float32),
    )
    for tree in range(trees if wanted else 0):
        own = slice(tree * wanted, (tree + 1) * wanted)
        for leaf in _leaves(vectors, np.arange(count), random):
            table = vectors[leaf] @ vectors[leaf].T
            np.fill_diagonal(table, -np.inf)
            best = np.argpartition(-table, wanted - 1, axis=1)[:, :wanted]
            found[leaf, own], cosines[leaf, own] = leaf[best], np.take_along_axis(table, best, axis=1)
    order = np.argsort(found, axis=1, kind="stable")
    others, likeness = np.take_along_axis(found, order, axis=1), np.take_along_axis(cosines, order, axis=1)
    likeness[:, 1:][others[:, 1:] == others[:, :-1]] = -np.inf
    order = np.argsort(-likeness, axis=1, kind="stable")[:, :wanted]
    return np.take_along_axis(others, order, axis=1), np.take_along_axis(likeness, order, axis=1)


def _leaves(vectors: Floats, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
    if len(rows) <= LEAF:
        yield rows
        return
    # One step of power iteration leans a random direction toward those in which the rows spread most.
    sample = vectors[random.choice(rows, 256)]
    direction = random.standard_normal(len(sample), np.float32) @ (sample - sample.mean(axis=0))
    for half in np.array_split(rows[np.argsort(vectors[rows] @ direction, kind="stable")], 2):
        yield from _leaves(vectors, half, random)


@vectorised
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(first)):
        total += first[at] * second[at]
    return total


@compiled
def _in_context(vectors: Floats, links: Ints) -> Floats:
    count, width = vectors.shape
    sums = np.zeros((count, 3, width), np.float32)
    for link in range(len(links) if width else 0):
        head, tail = links[link, 0], links[link, 2]
        for at in range(width):
            sums[head, 1, at] += vectors[tail, at]
        for at in range(width):
            sums[tail, 2, at] += vectors[head, at]
    for entity in range(count if width else 0):
        for at in range(width):
            sums[entity, 0, at] = vectors[entity, at]
        for side in range(1, 3):
            row = sums[entity, side]
            scale = np.float32(1 / (np.sqrt(_dot(row, row)) + 1e-6))
            for at in range(width):
                row[at] *= scale
    return sums


@compiled
def _compare(in_context: Floats, ranked: Floats, anchors: Ints, targets: Ints) -> Floats:
    features = np.zeros((len(anchors), 11), np.float32)
    closeness = (1 - np.log1p(np.arange(RANKED + 1)) / np.log1p(RANKED)).astype(np.float32)
    for pair in range(len(anchors) if in_context.shape[2] else 0):
        a, b = anchors[pair], targets[pair]
        for own in range(3):
            for other in range(3):
                features[pair, 3 * own + other] = _dot(in_context[a, own], in_context[b, other])
        cosine = features[pair, 0]
        for column, entity in ((9, a), (10, b)):
            ahead = 0
            for rank in range(ranked.shape[1]):
                # The margin keeps a neighbour from counting as ahead of itself, by rounding.
                ahead += ranked[entity, rank] > cosine + 1e-5
            features[pair, column] = closeness[ahead] if cosine else 0
    return features
