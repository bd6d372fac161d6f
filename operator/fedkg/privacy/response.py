"""Randomized response on a graph: every possible triple is flipped, in or out, with one small probability."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple, ends_of

Cells = NDArray[np.int64]

MOST_FALSE_TRIPLES = 250_000
GAPS_AT_ONCE = 4096


def keep_probability(epsilon: float) -> float:
    return 1 / (1 + math.exp(-epsilon))


@dataclass(frozen=True)
class Domain:
    """What is not protected: the entities and the agreed relations. Each possible triple has a cell."""

    entities: tuple[str, ...]
    relations: tuple[str, ...]

    @classmethod
    def of(cls, graph: Graph, relations: Sequence[str]) -> Self:
        return cls(tuple(sorted({*ends_of(graph.triples), *graph.unlinked})), tuple(sorted(relations)))

    @property
    def shape(self) -> tuple[int, int, int]:
        """The last axis skips the head, because no triple links an entity to itself."""
        return len(self.entities), len(self.relations), len(self.entities) - 1

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def cells(self, triples: Sequence[Triple]) -> Cells:
        """Triples of other relations have none."""
        entity = {name: index for index, name in enumerate(self.entities)}
        relation = {name: index for index, name in enumerate(self.relations)}
        rows = [(entity[h], relation[r], entity[t]) for h, r, t in triples if r in relation]
        heads, relations, tails = np.array(rows, np.int64).reshape(-1, 3).T
        return np.asarray(np.ravel_multi_index((heads, relations, tails - (tails > heads)), self.shape))

    def triples(self, cells: Sequence[int]) -> tuple[Triple, ...]:
        heads, relations, others = np.unravel_index(np.array(cells, np.int64), self.shape)
        rows = np.c_[heads, relations, others + (others >= heads)].tolist()
        return tuple(Triple(self.entities[h], self.relations[r], self.entities[t]) for h, r, t in rows)


def require_workable(domain: Domain, epsilon: float, place: Path) -> None:
    """Looks at no triple, so a refusal reveals none."""
    false = domain.size * (1 - keep_probability(epsilon))
    if false > MOST_FALSE_TRIPLES:
        lowest = math.ceil(10 * math.log(domain.size / MOST_FALSE_TRIPLES - 1)) / 10
        raise InputError(
            f"{place}: with {len(domain.entities):,} entities, epsilon {epsilon:g} would add about "
            f"{false:,.0f} false triples, and the limit is {MOST_FALSE_TRIPLES:,}. "
            f"The lowest workable epsilon is {lowest:g}."
        )


def randomise(cells: Cells, size: int, epsilon: float, key: bytes) -> Cells:
    """Flip each of `size` cells independently. Time and memory follow the number of flips, not `size`."""
    flipped, last = [], -1
    for uniform in _uniforms(key):
        # The gaps between flips are geometric.
        gaps = 1 + (np.log(uniform) / math.log(keep_probability(epsilon))).astype(np.int64)
        flips = last + gaps.cumsum()
        flipped.append(flips[flips < size])
        if (last := flips[-1]) >= size:
            break
    return np.setxor1d(cells, np.concatenate(flipped), assume_unique=True)


def _uniforms(key: bytes) -> Iterator[NDArray[np.float64]]:
    """In (0, 1]. NumPy's generators can be predicted from their output, and the flips must stay secret."""
    for block in count():
        bits = np.frombuffer(hashlib.shake_256(key + block.to_bytes(8)).digest(8 * GAPS_AT_ONCE), "<u8")
        yield (bits + 1.0) / 2.0**64
