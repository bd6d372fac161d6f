"""Federated averaging that gives the same bits on any CPU.

Only element-wise operations are used, each correctly rounded by IEEE 754, in a fixed order. NumPy's own sums
and dot products group their terms by vector width.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fedkg.model.blueprint import Weights
from fedkg_chaincode.records import ONE, Plan

Vector = NDArray[np.float64]


def average(base: Weights, plan: Plan, load: Callable[[str], Weights]) -> Weights:
    """Move `base` by the weighted mean of the updates, each shortened to the plan's limit."""
    start = _flatten(base)
    total, limit = sum(plan["shares"].values()), plan["max_norm"] / ONE
    result = start.copy()
    for member, share in sorted(plan["shares"].items()):
        step = _flatten(load(member)) - start
        norm = _norm(step)
        result += step * (share / total * (limit / norm if norm > limit else 1.0))
    names = sorted(base)
    parts = np.split(result.astype(np.float32), np.cumsum([base[name].size for name in names])[:-1])
    return {name: part.reshape(base[name].shape) for name, part in zip(names, parts, strict=True)}


def distance(before: Weights, after: Weights) -> int:
    """The L2 distance, in millionths."""
    return math.ceil(_norm(_flatten(after) - _flatten(before)) * ONE)


def relative_change(before: Weights, after: Weights) -> int:
    """The L2 distance over the norm of `before`, in millionths."""
    return distance(before, after) * ONE // max(1, math.ceil(_norm(_flatten(before)) * ONE))


def _flatten(weights: Weights) -> Vector:
    return np.concatenate([weights[name].ravel() for name in sorted(weights)], dtype=np.float64)


def _norm(vector: Vector) -> float:
    terms = vector * vector
    count = len(terms)
    while count > 1:
        half = count // 2
        terms[:half] += terms[count - half : count]
        count -= half
    return math.sqrt(terms[0])
