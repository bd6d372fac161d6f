"""The one way in which this package compiles loops, and the array types they take."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vectorised(function: Function) -> Function:
    """Sums may be regrouped to fill the CPU's vectors, so their last bits differ between kinds of CPU."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})(function))


def offsets_of(sorted_rows: Ints, row_count: int) -> Ints:
    """Where each row starts, and the last one ends, in an array sorted by row."""
    return np.concatenate(([0], np.bincount(sorted_rows, minlength=row_count).cumsum()))
