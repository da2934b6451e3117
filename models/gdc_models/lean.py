"""A Llama layer in half the calls. With a few rows, Python's share of a step is as large as the arithmetic's.

It uses the stock layer's own parts, so adapters and gradients work as before. Like packing, it is kept only if it
reproduces the stock output.
"""

from typing import Any

import torch
from torch import Tensor
from transformers.models.llama.modeling_llama import LlamaDecoderLayer, LlamaRotaryEmbedding

from gdc_models.packed import attend


class LeanRotaryEmbedding(LlamaRotaryEmbedding):  # type: ignore[misc]
    def forward(self, states: Tensor, position_ids: Tensor) -> tuple[Tensor, Tensor]:
        """[1, 1, tokens, head size]. The sign of the rotation is folded in once, for every layer."""
        cos, sin = super().forward(states, position_ids)
        sin[..., : sin.shape[-1] // 2].neg_()
        return cos[:, None], sin[:, None]


class LeanLayer(LlamaDecoderLayer):  # type: ignore[misc]
    def __call__(
        self, states: Tensor, attention_mask: Tensor, position_embeddings: tuple[Tensor, Tensor], **options: Any
    ) -> Tensor:
        # Attributes that are modules take a slow path through `__getattr__`, and calling one a slower one still.
        own = self._modules
        attention = own["self_attn"]
        parts = attention._modules | own["mlp"]._modules
        inputs, length = _normed(own["input_layernorm"], states), states.shape[1]
        projected = torch.cat([parts[name].forward(inputs) for name in ("q_proj", "k_proj", "v_proj")], -1)
        heads = projected.view(1, length, -1, attention.head_dim).transpose(1, 2)
        shared = heads.shape[1] // (attention.num_key_value_groups + 2)
        turned, value = heads.split_with_sizes((heads.shape[1] - shared, shared), 1)
        cos, sin = position_embeddings
        turned = torch.addcmul(turned * cos, turned.roll(attention.head_dim // 2, -1), sin)
        query, key = turned.split_with_sizes((turned.shape[1] - shared, shared), 1)
        if (cache := options["cache"]) is not None:
            key, value = cache.update(key, value, attention.layer_idx)
        attended = attend(query, key, value, attention_mask, attention.scaling)
        states = states + parts["o_proj"].forward(attended.view(1, length, -1))

        inputs = _normed(own["post_attention_layernorm"], states)
        gated = parts["act_fn"].forward(parts["gate_proj"].forward(inputs)) * parts["up_proj"].forward(inputs)
        outputs: Tensor = states + parts["down_proj"].forward(gated)
        return outputs


LEAN = {LlamaDecoderLayer: LeanLayer, LlamaRotaryEmbedding: LeanRotaryEmbedding}


def set_lean(module: Any, is_lean: bool) -> None:
    kinds = LEAN if is_lean else {lean: stock for stock, lean in LEAN.items()}
    for part in module.modules():
        part.__class__ = kinds.get(type(part), type(part))


def _normed(norm: Any, states: Tensor) -> Tensor:
    return torch.rms_norm(states, states.shape[-1:], norm._parameters["weight"], norm.variance_epsilon)
