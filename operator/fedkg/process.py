"""Memory settings for a process that is fedkg's own: a command, a simulation's worker or a Job."""

import atexit
import ctypes
import gc
import platform
import sys


def tune_process() -> None:
    """Call before torch is imported."""
    _keep_freed_memory()
    _skip_collecting_modules()


def _keep_freed_memory() -> None:
    """glibc hands each training step's tensors back to the kernel; faulting them in again costs a quarter."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def _skip_collecting_modules() -> None:
    """Imports leave half a million lasting objects. Searching them for garbage is a third of a start."""
    modules = 0

    def age_new_modules(phase: str, _: dict[str, int]) -> None:
        nonlocal modules
        if phase == "start" and modules != len(sys.modules):
            modules = len(sys.modules)
            # Together these move everything to the oldest generation, unread but still collectable.
            gc.freeze()
            gc.unfreeze()

    gc.callbacks.append(age_new_modules)
    atexit.register(gc.callbacks.remove, age_new_modules)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    # triton comes with the CUDA build of torch, and prints a page of "leaked" objects if any are left.
    if "triton" not in sys.modules:
        gc.freeze()
