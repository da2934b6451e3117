"""Frozen float32 linear layers on oneDNN, which beats the default CPU kernels at the sizes we use.

Probabilities stay float32: dynamic int8 cost these models 1 to 5 nats of KL a token.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# oneDNN lays the weights out for this many rows; other counts still work.
TYPICAL_ROWS = 16
SMALLEST_HALVED = 128


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return outputs


class PrepackedLinear:
    """Stands in for a layer's `forward`. The layer keeps its type and its weight's shape, which PEFT inspects."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        """`weight` is [outputs, inputs]."""
        self.bias = bias
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), TYPICAL_ROWS)

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            outputs: Tensor = _InputGradient.apply(inputs, self)  # type: ignore[no-untyped-call]
            return outputs
        return _linear(inputs, self.packed, self.bias)

    @cached_property
    def transposed(self) -> "PrepackedLinear":
        """The backward pass. Only training pays for this second copy.

        Rounding a gradient is lost in its sampling noise, so where bfloat16 is faster it also halves the copy.
        """
        weight = self.packed.to_dense().T
        is_worthwhile = min(weight.shape) >= SMALLEST_HALVED and _has_fast_bfloat16()
        return PrepackedLinear(weight.bfloat16() if is_worthwhile else weight, None)

    def __deepcopy__(self, memo: dict[int, Any]) -> "PrepackedLinear":
        return self


class _InputGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: PrepackedLinear) -> Tensor:
        ctx.layer = layer
        return _linear(inputs, layer.packed, layer.bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        layer = ctx.layer.transposed
        return layer(gradient.to(layer.packed.dtype)).float(), None


def prepack_linear_layers(module: Any, probe: Callable[[], Tensor] | None = None) -> None:
    """Does nothing off the CPU, or where this build of torch lacks the kernels.

    Given a `probe` that runs the module, it frees the original weights, which would double the memory. They
    become NaN, so the probe shows if the module reads any of them directly, and then they are put back.
    """
    if module.device.type != "cpu" or not _kernels_work():
        return
    uses = Counter(id(weight) for _, weight in module.named_parameters(remove_duplicate=False))
    freed = []
    for layer in module.modules():
        if type(layer) is NewGELUActivation:  # The same function, in one pass instead of eight.
            layer.forward = partial(nn.functional.gelu, approximate="tanh")
        # Subclasses have their own forward.
        if type(layer) in (nn.Linear, Conv1D):
            layer.forward = PrepackedLinear(_oriented(layer, layer.weight), layer.bias)
            if probe and uses[id(layer.weight)] == 1:
                layer.weight.data = torch.tensor(torch.nan).expand_as(layer.weight)
                freed.append(layer)
    if probe and probe().isnan().any():
        for layer in freed:
            layer.weight.data = _oriented(layer, layer.forward.packed.to_dense())


def _oriented(layer: nn.Module, weight: Tensor) -> Tensor:
    return weight.T if type(layer) is Conv1D else weight


def _has_fast_bfloat16() -> bool:
    """Elsewhere oneDNN emulates it, more slowly than float32. A torch that cannot tell stays with float32."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _kernels_work() -> bool:
    weight = torch.arange(12.0).view(3, 4)
    try:
        return torch.allclose(PrepackedLinear(weight, None)(weight), weight @ weight.T)
    except (AttributeError, RuntimeError):
        return False
