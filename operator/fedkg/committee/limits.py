"""Every setting of a scorer's tests."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    rise: float = 0.3
    """How far an update may raise the validation loss, beyond the rise under the round's typical update."""
    standard_errors: float = 2.0
    """Added to `rise`, because a few validation links show much by chance."""
    opposition: float = 0.1
    """How far below -1/n a step's median cosine with the n others may lie."""
    row_factor: float = 1.5
    """A row of weights may move this many times as far as in the median step, all at one length."""
    outlying_share: float = 0.26
    """The share of a step's length that may lie beyond that, or twice the median step's share if more."""
    likeness: float = 0.55
    """Two steps are alike if their cosine is this share of the way from the typical pair's to 1."""
    shortest: float = 0.01
    """The least length of a step, as a share of the median."""


LIMITS = Limits()
