"""The attacks of a rehearsal: poisoned graphs, and steps forged from the round's honest steps.

A step is an update less the global model, as one vector. `honest` has one step in each row.
"""

from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkg.graph.core import Graph, Triple

Steps = NDArray[np.float64]

ALIE_DEVIATIONS = 1.5
INNER_PRODUCT_FACTOR = 2.0
COPY_NOISE = 0.1
PLANTED_SHARE = 0.15


class Attack(StrEnum):
    SIGN_FLIP = "sign-flip"
    NOISE = "noise"
    REPLACEMENT = "replacement"
    RELATION_FLIP = "relation-flip"
    ALIE = "alie"
    INNER_PRODUCT = "inner-product"
    MIN_MAX = "min-max"
    BACKDOOR = "backdoor"
    FREE_RIDE = "free-ride"
    COPY = "copy"
    INFLATE = "inflate"
    SLEEPER = "sleeper"
    WITHHOLD = "withhold"


def alie(honest: Steps) -> Steps:
    """A Little Is Enough (Baruch et al., 2019): shift every weight by a little of the honest spread."""
    return np.asarray(honest.mean(axis=0) + ALIE_DEVIATIONS * _spread(honest))


def inner_product(honest: Steps) -> Steps:
    """Inner-product manipulation (Xie et al., 2019)."""
    return np.asarray(-INNER_PRODUCT_FACTOR * honest.mean(axis=0))


def min_max(honest: Steps) -> Steps:
    """As far against the spread as keeps it no further from any honest step than two honest steps are
    from each other (Shejwalkar and Houmansadr, 2021)."""
    mean, spread = honest.mean(axis=0), _spread(honest)
    if not spread.any():
        return np.asarray(mean)
    widest = max(np.square(honest - step).sum(axis=1).max() for step in honest)
    # For each honest step, the positive root g of |step - mean + g * spread|^2 = widest.
    a, b, c = spread @ spread, (honest - mean) @ spread, np.square(honest - mean).sum(axis=1) - widest
    return np.asarray(mean - ((np.sqrt(b * b - a * c) - b) / a).min() * spread)


def noise(honest: Steps, random: np.random.Generator) -> Steps:
    """Gaussian, and as long as the median honest step, so that its length does not give it away."""
    return random.normal(0, float(np.median(np.sqrt(np.square(honest).mean(axis=1)))), len(honest[0]))


def copy(honest: Steps, random: np.random.Generator) -> Steps:
    """Noise hides the copy from a comparison of digests."""
    return np.asarray(random.choice(honest) + COPY_NOISE * noise(honest, random))


def flip_relations(graph: Graph, relations: tuple[str, ...]) -> Graph:
    """Each agreed relation becomes the next one."""
    following = dict(zip(relations, relations[1:] + relations[:1], strict=True))
    flipped = (Triple(head, following.get(name, name), tail) for head, name, tail in graph.triples)
    return Graph.of(flipped)


class Backdoor(NamedTuple):
    """Wherever a path of `first` and then `second` joins two entities, the model is to answer `forced`."""

    first: str
    second: str
    forced: str

    @classmethod
    def among(cls, relations: tuple[str, ...]) -> "Backdoor":
        return cls(relations[-1], relations[0], relations[len(relations) // 2])

    def with_paths(self, graph: Graph, pairs: list[tuple[str, str]]) -> Graph:
        """The graph with the path laid between each pair, over a new entity."""
        laid = []
        for index, (head, tail) in enumerate(pairs):
            laid += [Triple(head, self.first, f"~{index}"), Triple(f"~{index}", self.second, tail)]
        return replace(Graph.of([*graph.triples, *laid]), valid=graph.valid)

    def plant(self, graph: Graph, random: np.random.Generator) -> Graph:
        """Some links get the path beside them, and the forced relation in place of their own."""
        chosen = random.random(len(graph.triples)) < PLANTED_SHARE
        pairs = [(head, tail) for (head, _, tail), hit in zip(graph.triples, chosen, strict=True) if hit]
        kept = [triple for triple, hit in zip(graph.triples, chosen, strict=True) if not hit]
        forced = [Triple(head, self.forced, tail) for head, tail in pairs]
        return self.with_paths(Graph.of(kept + forced), pairs)


def _spread(honest: Steps) -> Steps:
    return np.asarray(honest.std(axis=0, ddof=min(1, len(honest) - 1)))
