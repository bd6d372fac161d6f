"""Weights as one vector, in a fixed order."""

import numpy as np
from numpy.typing import NDArray

from fedkg.model.blueprint import Weights

Vector = NDArray[np.float64]


def flatten(weights: Weights) -> Vector:
    return np.concatenate([weights[name].ravel() for name in sorted(weights)], dtype=np.float64)


def unflatten(vector: Vector, like: Weights) -> Weights:
    names = sorted(like)
    parts = np.split(vector.astype(np.float32), np.cumsum([like[name].size for name in names])[:-1])
    return {name: part.reshape(like[name].shape) for name, part in zip(names, parts, strict=True)}
