"""Frozen float32 linear layers on oneDNN, which beats the default CPU kernels at the sizes we use.

The arithmetic stays float32: dynamic int8 cost these models 1 to 5 nats of KL a token.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

# oneDNN lays the weights out for this many rows; other counts still work.
TYPICAL_ROWS = 16


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return outputs


class PrepackedLinear:
    """Stands in for a layer's `forward`. The layer keeps its type and weight, which PEFT inspects."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight = weight  # [outputs, inputs]
        self.bias = bias
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), TYPICAL_ROWS)

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            outputs: Tensor = _InputGradient.apply(inputs, self)  # type: ignore[no-untyped-call]
            return outputs
        return _linear(inputs, self.packed, self.bias)

    def input_gradient(self, gradient: Tensor) -> Tensor:
        if not self.weight.T.is_contiguous():
            # Only this pass still reads the unpacked weight, so it may as well be stored in this pass's order.
            self.weight.data = self.weight.T.contiguous().T
        return _linear(gradient, self.weight.T, None)

    def __deepcopy__(self, memo: dict[int, Any]) -> "PrepackedLinear":
        return self


class _InputGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: PrepackedLinear) -> Tensor:
        ctx.layer = layer
        return _linear(inputs, layer.packed, layer.bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.input_gradient(gradient), None


def prepack_linear_layers(module: Any) -> None:
    """Does nothing off the CPU, or where this build of torch lacks the kernels."""
    if module.device.type != "cpu" or not _kernels_work():
        return
    for layer in module.modules():
        # Subclasses have their own forward.
        if type(layer) in (nn.Linear, Conv1D):
            layer.forward = PrepackedLinear(layer.weight.T if type(layer) is Conv1D else layer.weight, layer.bias)


def _kernels_work() -> bool:
    weight = torch.arange(12.0).view(3, 4)
    try:
        return torch.allclose(PrepackedLinear(weight, None)(weight), weight @ weight.T)
    except (AttributeError, RuntimeError):
        return False
