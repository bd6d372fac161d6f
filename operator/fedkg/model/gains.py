"""Whether a gain in MRR is more than chance. Free of torch."""

from collections.abc import Sequence

import numpy as np

from fedkg.model.interface import RelationGain

FEWEST_LINKS = 10


def gain(
    relation: str | None, alone: np.ndarray, joined: np.ndarray, links: int | None = None
) -> RelationGain:
    """A paired t interval on reciprocal ranks, or on means of `links` such ranks in all."""
    from scipy.special import stdtrit  # Only completion needs SciPy, which is slow to import.

    differences, count = joined - alone, len(alone)
    margin = stdtrit(count - 1, 0.975) * differences.std(ddof=1) / count**0.5 if count > 1 else 2
    low, high = np.clip(differences.mean() + np.array([-margin, margin]), -1, 1).tolist()
    figures = relation, links or count, float(alone.mean()), float(joined.mean()), low, high
    if (links or count) < FEWEST_LINKS:
        return RelationGain(*figures, "too few links to tell")
    return RelationGain(*figures, "better" if low > 0 else "worse" if high < 0 else "no clear difference")


def mean_gain(members: Sequence[RelationGain]) -> RelationGain:
    """Small members each have too few links to tell, and together may have enough. Each counts once."""
    alone, joined = np.array([(each.alone, each.joined) for each in members]).T
    return gain(None, alone, joined, sum(each.links for each in members))
