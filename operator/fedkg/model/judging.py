"""How a committee member scores the round's updates on its own validation links."""

import math
from collections.abc import Mapping

import numpy as np

from fedkg.model.blueprint import Weights
from fedkg.model.training import as_parameters
from fedkg.model.validation import Validator

STEP = 0.5
TOLERATED_RISE = 0.25


def judge(validator: Validator, weights: Weights, updates: Mapping[str, Weights]) -> dict[str, float]:
    """Members' graphs differ, so an honest update often raises another's loss a little. An update is
    harmful when half a step toward it raises the loss by a quarter more than the typical update does."""
    before = validator.loss(as_parameters(weights))
    after = {}
    for trainer, update in updates.items():
        moved = {name: array + np.float32(STEP) * (update[name] - array) for name, array in weights.items()}
        loss = validator.loss(as_parameters(moved))
        after[trainer] = loss if math.isfinite(loss) else math.inf
    typical = max(before, sorted(after.values())[(len(after) - 1) // 2]) if len(after) > 2 else before
    return {
        trainer: max(-1.0, min(1.0, 1 - (loss - typical) / (TOLERATED_RISE * (before + 1))))
        if loss < math.inf
        else -1.0
        for trainer, loss in after.items()
    }
