import hashlib
import math
import os
import subprocess
import sys

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy._core._multiarray_umath import __cpu_dispatch__

from fedkg.tasks.averaging import average, distance, relative_change
from fedkg_chaincode.rules.records import ONE


def weights(seed, size=1001):
    values = (np.random.PCG64(seed).random_raw(size + 6) >> np.uint64(40)).astype(np.float32) / 2**24
    return {"a": values[:size], "b": values[size:].reshape(2, 3)}


def fingerprint():
    updates = {str(seed): weights(seed) for seed in range(1, 8)}
    plan = {"shares": {name: int(name) for name in updates}, "max_norm": 13 * ONE}
    result = average(weights(0), plan, updates.get)
    return f"{hashlib.sha256(result['a'].tobytes()).hexdigest()[:16]} {relative_change(weights(0), result)}"


def test_below_the_limit_it_is_plain_federated_averaging():
    updates = {"x": weights(1), "y": weights(2)}
    result = average(weights(0), {"shares": {"x": 1, "y": 3}, "max_norm": 100 * ONE}, updates.get)
    for name, array in result.items():
        np.testing.assert_allclose(array, 0.25 * updates["x"][name] + 0.75 * updates["y"][name], atol=1e-6)


def test_a_long_update_is_shortened_and_keeps_its_direction():
    base, update = {"a": np.float32([1, 1])}, {"a": np.float32([31, 41])}
    assert average(base, {"shares": {"x": 1}, "max_norm": 5 * ONE}, lambda _: update)["a"].tolist() == [4, 5]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, 300))
def test_distance_counts_every_weight_once(size):
    before, after = weights(1, size), weights(2, size)
    exact = math.dist(
        *([float(value) for array in each.values() for value in array.flat] for each in (before, after))
    )
    assert abs(distance(before, after) - exact * ONE) <= 1


def test_the_bits_do_not_depend_on_vector_instructions():
    script = "from tests.tasks.test_averaging import fingerprint; print(fingerprint())"
    environment = os.environ | {
        "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    without = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    # Members on other versions must agree too, so the figure itself is part of the rules.
    assert without.strip() == fingerprint() == "973d1ec9f41d11c6 526609"
