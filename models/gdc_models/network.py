"""The one place that calls a Transformers causal model, and so the one that knows its argument names."""

import inspect
from typing import Any

import torch
from torch import Tensor


class Network:
    def __init__(self, module: Any) -> None:
        self.module = module
        self.device: torch.device = module.device
        self.dtype: torch.dtype = module.dtype
        parameters = inspect.signature(module.forward).parameters
        self._cache_name = "cache" if "cache" in parameters else "past_key_values"
        self.selects_logits = "logits_to_keep" in parameters

    def __call__(
        self,
        tokens: list[list[int]],
        keep: list[int],
        cache: Any = None,
        use_cache: bool = False,
        **inputs: Tensor,
    ) -> tuple[Tensor, Any]:
        """Float32 logits [rows, kept positions, vocabulary], and the cache after the call."""
        kept = torch.tensor(keep, device=self.device)
        output = self.module(
            input_ids=torch.tensor(tokens, device=self.device),
            use_cache=use_cache,
            **{self._cache_name: cache},
            **({"logits_to_keep": kept} if self.selects_logits else {}),
            **{name: tensor.to(self.device) for name, tensor in inputs.items()},
        )
        logits = output.logits if self.selects_logits else output.logits[:, kept]
        return logits.float(), getattr(output, self._cache_name, None)
