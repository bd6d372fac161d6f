"""A linear layer in 8-bit integers. It is quick, and its sums are exact in whatever order they are taken."""

import numpy as np
import torch
from numpy.typing import NDArray

from fedkg.model.network.compiled import Floats, compiled

_ZERO = 128
# Builds of torch for other CPUs than x86 may lack these kernels.
_INTEGER_KERNELS = torch.backends.cpu.get_cpu_capability().startswith("AVX") and hasattr(
    torch.ops.onednn, "qlinear_pointwise"
)


class QuantisedLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        # Weights keep 7 bits: a CPU without VNNI adds pairs of products in 16 bits, which 8 would overflow.
        codes, scales = _quantise(linear.weight.detach(), 63)
        weight = codes.float() - _ZERO
        self._weight = torch.ops.onednn.qlinear_prepack(weight.char(), None) if _INTEGER_KERNELS else weight
        self._scales = scales.flatten()
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        # Each token has its own scale. One for the batch would tie a text's vector to the other texts.
        codes, scales = _quantise(states.reshape(-1, states.shape[-1]), 127)
        return self._multiply(codes).mul_(scales).add_(self._bias).view(*states.shape[:-1], -1)

    def _multiply(self, codes: torch.Tensor) -> torch.Tensor:
        if not self._weight.is_mkldnn:  # Floats are slower, and as exact below 2**24.
            return torch.mm(codes.float() - _ZERO, self._weight.T).mul_(self._scales)
        # The input with its scale and zero, the weights with theirs and no bias, and a plain float output.
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            *(codes, 1.0, _ZERO),
            *(self._weight, self._scales, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return product


def _quantise(rows: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Bytes within `largest` of the zero, and for each row the scale that restores it."""
    sizes = torch.maximum(rows.amax(dim=1), -rows.amin(dim=1))
    scales, codes = sizes.clamp_(min=1e-12) / largest, torch.empty(rows.shape, dtype=torch.uint8)
    _round(rows.contiguous().numpy(), scales.numpy(), codes.numpy())
    return codes, scales[:, None]


@compiled
def _round(rows: Floats, scales: Floats, codes: NDArray[np.uint8]) -> None:
    """One pass, where torch would make four."""
    for row in range(rows.shape[0]):
        scale = scales[row]
        for column in range(rows.shape[1]):
            codes[row, column] = np.int32(np.rint(rows[row, column] / scale) + np.float32(_ZERO))
