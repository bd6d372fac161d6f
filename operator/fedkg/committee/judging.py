"""How a committee member scores the round's updates: on its own validation links, and against each other.

Members' graphs differ, so an honest update often raises another member's loss. Each test therefore asks
whether an update stands out from the round's others. A test gives an anomaly, which is 1 at its limit.
A step is an update less the global model.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fedkg.committee.limits import LIMITS
from fedkg.model.blueprint import Weights
from fedkg.model.interface import Judgement
from fedkg.model.network.features import as_parameters
from fedkg.model.training.validation import RUINOUS_LOSS, Validator
from fedkg.model.vectors import Vector, flatten
from fedkg_chaincode.rules.records import Finding

Table = NDArray[np.float64]
Flags = NDArray[np.bool_]

TINY = 1e-30


def judge(validator: Validator, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, Judgement]:
    start = flatten(weights)
    steps = np.stack([flatten(update) for update in updates.values()]) - start
    # Weight decay is the same in every step, and would make all of them look alike.
    steps -= np.outer(steps @ start / (start @ start + TINY), start)
    lengths = np.linalg.norm(steps, axis=1).clip(min=TINY)
    directions = steps / lengths[:, None]
    cosines = directions @ directions.T
    alike = _alike(cosines)
    idleness = LIMITS.shortest * np.median(lengths) / lengths
    # A bloc can be half of a round's trainers, so repeats and idle steps do not count toward what is typical.
    trained = idleness <= 1
    peers = trained & (np.tril(alike & trained, -1).sum(axis=1) == 0)
    before, *after = (validator.loss_by_query(as_parameters(each)) for each in (weights, *updates.values()))
    anomalies: dict[Finding, Vector] = {
        "untrained": idleness,
        "harmful": _harm(np.fmin(after, RUINOUS_LOSS).astype(np.float64) - before, peers),
        "opposed": _opposition(cosines, peers & ~alike),
        "outlying": _outlying(directions, weights, peers),
    }
    return {
        trainer: _judgement({finding: each[row] for finding, each in anomalies.items()}, alike[row].sum())
        for row, trainer in enumerate(updates)
    }


def _judgement(anomalies: Mapping[Finding, float], alike_count: int) -> Judgement:
    """Full marks up to half the limit. Alike steps share their marks, as nothing shows which came first."""
    score = float(np.clip(2 - 2 * max(anomalies.values()), -1, 1))
    if score < 0:
        return Judgement(score, next(finding for finding, anomaly in anomalies.items() if anomaly > 1))
    return Judgement(float(score / alike_count), "duplicated" if alike_count > 1 else None)


def _alike(cosines: Table) -> Flags:
    """Pairs of steps that still point one way once what the typical pair has in common is taken out."""
    own = np.eye(len(cosines), dtype=np.bool_)
    # Above the median pair, or an odd one out among few would make all the others look like a bloc.
    typical = np.quantile(cosines[~own].clip(min=0), 0.6, method="higher") if len(cosines) > 1 else 0
    return np.asarray(own | (cosines > typical + LIMITS.likeness * (1 - typical) + 1e-9))


def _harm(rises: Table, peers: Flags) -> Vector:
    """A paired test. `rises` has each update's rise in loss on each validation query."""
    means = rises.mean(axis=1)
    errors = rises.std(axis=1) / np.sqrt(rises.shape[1] / 2)  # Each link is asked from both ends.
    limit = LIMITS.rise + LIMITS.standard_errors * _lower_median(errors[peers])
    return np.asarray((means - np.clip(_lower_median(means[peers]), 0, LIMITS.rise)) / limit)


def _opposition(cosines: Table, compared: Flags) -> Vector:
    """Near convergence honest steps cancel, so one's cosine with each of n others falls to about -1/n."""
    others = [row[own] for row, own in zip(cosines, compared, strict=True)]
    return np.array(
        [-np.median(row) / (LIMITS.opposition + 1 / len(row)) if len(row) else 0 for row in others]
    )


def _outlying(directions: Table, like: Weights, peers: Flags) -> Vector:
    """A row holds the weights of one input: a relation, a feature or a hidden unit. Training on any graph
    moves much the same rows. A backdoor moves those of its trigger and its answer, and noise moves all."""
    if peers.sum() < 3:
        return np.zeros(len(directions))  # Of two, neither is the odd one out.
    tensors = [like[name] for name in sorted(like)]
    widths = np.concatenate([np.full(each.size // each.shape[-1], each.shape[-1]) for each in tensors])
    moved = np.sqrt(np.add.reduceat(directions**2, widths.cumsum() - widths, axis=1))
    beyond = np.linalg.norm((moved - LIMITS.row_factor * _lower_median(moved[peers])).clip(min=0), axis=1)
    return np.asarray(beyond / max(LIMITS.outlying_share, 2 * _lower_median(beyond[peers])))


def _lower_median(table: Table) -> Vector:
    return np.asarray(np.sort(table, axis=0)[(len(table) - 1) // 2])
