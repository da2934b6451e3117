"""Frozen linear layers on prepacked kernels, which beat the default CPU ones at the sizes we use.

A step of decoding mostly waits for weights to arrive from memory, so they are stored at half width where that loses
nothing. Arithmetic stays float32: dynamic int8 cost these models 1 to 5 nats of KL a token.
"""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# oneDNN lays the weights out for this many rows; other counts still work.
TYPICAL_ROWS = 16
SMALLEST_HALVED = 128


class OneDnn:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._packed, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), TYPICAL_ROWS), bias

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise.default(inputs, self._packed, self._bias, "none", [], "")
        return outputs

    def weight(self) -> Tensor:
        weight: Tensor = self._packed.to_dense()
        return weight


class HalfWidth:
    """FBGEMM's float16 weights. Torch has deprecated it, so it is only used where it is found to work."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        # Its wrapper searches the arguments in Python, which takes as long as a small layer does.
        self._multiply = torch.ops.quantized.linear_dynamic_fp16.default._op

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self._multiply(inputs, self._packed)
        return outputs

    def weight(self) -> Tensor:
        weight: Tensor = torch.ops.quantized.linear_unpack_fp16(self._packed)[0]
        return weight.float()


class PrepackedLinear:
    """Stands in for a layer's `forward`. The layer keeps its type and its weight's shape, which PEFT inspects."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        """`weight` is [outputs, inputs]."""
        self.kernel = (HalfWidth if _fits_float16(weight) and _works(HalfWidth) else OneDnn)(weight.float(), bias)

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            outputs: Tensor = _InputGradient.apply(inputs, self)  # type: ignore[no-untyped-call]
            return outputs
        return self.kernel(inputs)

    @cached_property
    def transposed(self) -> Callable[[Tensor], Tensor]:
        """The backward pass. Only training pays for this second copy.

        Rounding a gradient is lost in its sampling noise, so where bfloat16 is faster it also halves the copy.
        """
        weight = self.kernel.weight().T
        if min(weight.shape) < SMALLEST_HALVED or not _has_fast_bfloat16():
            return type(self.kernel)(weight, None)
        kernel = OneDnn(weight.bfloat16(), None)
        return lambda gradient: kernel(gradient.bfloat16()).float()

    def __deepcopy__(self, memo: dict[int, Any]) -> "PrepackedLinear":
        return self


class _InputGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: PrepackedLinear) -> Tensor:
        ctx.layer = layer
        return layer.kernel(inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.transposed(gradient), None


def prepack_linear_layers(module: Any) -> Callable[[], None]:
    """Leaves a module on the CPU in float32, whatever it was loaded in. Off the CPU it does nothing.

    The original weights would double the memory, so they become NaN. If the module's output shows that it reads one
    directly, call the function returned to put them back.
    """
    if module.device.type != "cpu":
        return lambda: None
    uses = Counter(id(weight) for _, weight in module.named_parameters(remove_duplicate=False))
    # Subclasses have their own forward.
    layers = [layer for layer in module.modules() if type(layer) in (nn.Linear, Conv1D) and _works(OneDnn)]
    freed = [layer for layer in layers if uses[id(layer.weight)] == 1]

    def prepack(layer: Any) -> None:
        bias = None if layer.bias is None else layer.bias.float()
        layer.forward = PrepackedLinear(_oriented(layer, layer.weight), bias)
        if uses[id(layer.weight)] == 1:
            layer.weight.data = torch.tensor(torch.nan).expand_as(layer.weight)

    def put_back() -> None:
        for layer in freed:
            layer.weight.data = _oriented(layer, layer.forward.kernel.weight())

    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        list(threads.map(prepack, sorted(layers, key=lambda layer: -layer.weight.numel())))
    module.float()
    for layer in module.modules():
        if type(layer) is NewGELUActivation:  # The same function, in one pass instead of eight.
            layer.forward = partial(nn.functional.gelu, approximate="tanh")
    return put_back


def _oriented(layer: nn.Module, weight: Tensor) -> Tensor:
    return weight.T if type(layer) is Conv1D else weight


def _has_fast_bfloat16() -> bool:
    """Elsewhere oneDNN emulates it, more slowly than float32. A torch that cannot tell stays with float32."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _fits_float16(weight: Tensor) -> bool:
    """Within its range, float16 holds a bfloat16 to 3e-8."""
    return weight.itemsize == 2 and max(abs(float(each)) for each in weight.aminmax()) <= torch.finfo(torch.float16).max


@cache
def _works(kind: type[OneDnn] | type[HalfWidth]) -> bool:
    weight = torch.arange(12.0).view(3, 4)
    try:
        kernel = kind(weight, None)
        return torch.equal(kernel(weight), weight @ weight.T) and torch.equal(kernel.weight(), weight)
    except (AttributeError, RuntimeError):
        return False
