"""Where tensors live: on the CPU, unless the user asks for a GPU."""

import os
import re
from functools import cache

import torch

from fedkg.errors import InputError


@cache
def device() -> torch.device:
    name = os.environ.get("FEDKG_DEVICE", "").strip().lower() or "cpu"
    if name == "cpu":
        return torch.device(name)
    if not (gpu := re.fullmatch(r"cuda(?::([0-9]{1,2}))?", name)):
        raise InputError(f"FEDKG_DEVICE is {name!r}. Choose cpu, cuda, or cuda:N for one of several GPUs.")
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        raise InputError(
            f"FEDKG_DEVICE asks for {name}, but torch {torch.__version__} is built without CUDA. "
            "Install a CUDA build of torch (for a Job, name such an image in jobs.image), or ask for no GPU."
        )
    index, count = int(gpu[1] or 0), torch.cuda.device_count()
    if index >= count:
        raise InputError(
            f"FEDKG_DEVICE asks for {name}, but the number of GPUs that torch finds is {count}. "
            "Check the driver with nvidia-smi, or ask for no GPU."
        )
    return torch.device("cuda", index)
