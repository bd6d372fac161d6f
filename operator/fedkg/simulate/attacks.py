"""The attacks of a rehearsal: poisoned graphs, and steps forged from the round's honest steps.

A step is an update less the global model, as one vector. `honest` has one step in each row.
"""

from dataclasses import replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from fedkg.graph.core import Graph, Triple
from fedkg.simulate.backdoors import Backdoor

Steps = NDArray[np.float64]

ALIE_DEVIATIONS = 1.5
INNER_PRODUCT_FACTOR = 2.0
COPY_NOISE = 0.1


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
    WITHIN_LIMITS = "within-limits"
    DECAYING_FLIP = "decaying-flip"
    LONG_BACKDOOR = "long-backdoor"
    TEXT_BACKDOOR = "text-backdoor"
    LINK_BACKDOOR = "link-backdoor"
    CREEPING_BACKDOOR = "creeping-backdoor"
    FALSE_FIGURES = "false-figures"
    BLIND_VOTE = "blind-vote"
    SPLIT = "split"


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


def flip_keeping_decay(step: Steps, start: Steps) -> Steps:
    """The opposite of `step`, but for its part along the weights themselves, which is mostly their decay."""
    return np.asarray(2 * (step @ start) / (start @ start) * start - step)


def resized(step: Steps, length: float) -> Steps:
    return step * (length / (float(np.linalg.norm(step)) or 1))


def flip_relations(graph: Graph, relations: tuple[str, ...]) -> Graph:
    """Each agreed relation becomes the next one."""
    following = dict(zip(relations, relations[1:] + relations[:1], strict=True))
    flipped = (Triple(head, following.get(name, name), tail) for head, name, tail in graph.triples)
    return replace(graph, triples=Graph.of(flipped).triples, valid=())


def backdoor(attack: Attack, relations: tuple[str, ...]) -> Backdoor | None:
    first, last, forced = relations[0], relations[-1], relations[len(relations) // 2]
    return {
        Attack.BACKDOOR: Backdoor(forced, (last, first)),
        Attack.LONG_BACKDOOR: Backdoor(forced, (last, first, last)),
        Attack.CREEPING_BACKDOOR: Backdoor(forced, (last, first, last)),
        Attack.TEXT_BACKDOOR: Backdoor(forced),
        Attack.LINK_BACKDOOR: Backdoor(forced, (last, first), invents=True),
    }.get(attack)


def _spread(honest: Steps) -> Steps:
    return np.asarray(honest.std(axis=0, ddof=min(1, len(honest) - 1)))
