"""How many threads compute, and how they wait. Nothing here may import numpy or torch."""

import math
import os
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# The files that hold a quota and its period, in version 2 of control groups and in version 1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores() -> int:
    """The cores that this process may run on, or its container's CPU limit if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        try:
            quota, period = " ".join((CGROUP / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota not in ("max", "-1"):
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores


def set_thread_defaults() -> None:
    """OpenMP and OpenBLAS read these once, as they load. The user's own settings stand."""
    if (cores := usable_cores()) != os.cpu_count():
        os.environ.setdefault("OMP_NUM_THREADS", str(cores))
    # A thread that spins while it waits takes a shared core from the very thread that it waits for.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
