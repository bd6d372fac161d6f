"""Federated averaging that gives the same bits on any CPU.

Only element-wise operations are used, each correctly rounded by IEEE 754, in a fixed order. NumPy's own sums
and dot products group their terms by vector width.
"""

import math
from collections.abc import Callable

import numpy as np

from fedkg.model.blueprint import Weights
from fedkg.model.vectors import Vector, flatten, unflatten
from fedkg_chaincode.rules.records import ONE, Plan


def average(
    base: Weights, plan: Plan, load: Callable[[str], Weights], previous: Weights | None = None
) -> Weights:
    """Move `base` by the weighted mean of the updates, each shortened to the plan's limit, and by a share
    of the step that led to it from `previous`."""
    start = flatten(base)
    total, limit = sum(plan["shares"].values()), plan["max_norm"] / ONE
    # Version 1 of the rules has no server optimiser, and adds each update straight to the weights.
    result, length = start.copy() if previous is None else np.zeros_like(start), 0.0
    for member, share in sorted(plan["shares"].items()):
        step = flatten(load(member)) - start
        norm = _norm(step)
        result += step * (share / total * (limit / norm if norm > limit else 1.0))
        length += share / total * min(norm, limit)
    if previous is not None:
        # The mean of many small members' updates is mostly cancelled noise, and far shorter than any of them.
        stretch = min(length / (_norm(result) or 1.0), math.sqrt(len(plan["shares"])))
        momentum = (start - flatten(previous)) * (plan["momentum_factor"] / ONE)
        result = start + result * (stretch * (plan["step_factor"] / ONE)) + momentum
    return unflatten(result, base)


def distance(before: Weights, after: Weights) -> int:
    """The L2 distance, in millionths."""
    return math.ceil(_norm(flatten(after) - flatten(before)) * ONE)


def relative_change(before: Weights, after: Weights) -> int:
    """The L2 distance over the norm of `before`, in millionths."""
    return distance(before, after) * ONE // max(1, math.ceil(_norm(flatten(before)) * ONE))


def _norm(vector: Vector) -> float:
    terms = vector * vector
    count = len(terms)
    while count > 1:
        half = count // 2
        terms[:half] += terms[count - half : count]
        count -= half
    return math.sqrt(terms[0])
