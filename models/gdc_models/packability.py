"""Decides whether a model can be packed, and gives it the attention kernel that packing needs."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from gdc_models.lean import set_lean
from gdc_models.network import Network
from gdc_models.packed import PackedDecoder, attend

ATTENTION_LAYERS = {"full_attention", "sliding_attention", "chunked_attention"}
# Inside its window, local attention is full attention. A narrower window would leave too little context.
SMALLEST_WINDOW = 512
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.1}


def attention_window(config: Any) -> int | None:
    return getattr(config, "sliding_window", None) or getattr(config, "attention_chunk_size", None)


def enable_packing(network: Network) -> bool:
    """Switches the model to packed attention if that reproduces its stock output."""
    module = network.module
    config = module.config.get_text_config()
    if (
        not module.is_backend_compatible()
        or not set(getattr(config, "layer_types", None) or ()) <= ATTENTION_LAYERS
        or (attention_window(config) or SMALLEST_WINDOW) < SMALLEST_WINDOW
    ):
        return False
    context, paths = (1, 2, 3), [(2, 0, 1), (3, 1, 2)]
    with torch.inference_mode():
        stock = network([[*context, *path] for path in paths], [5])[0][:, 0].log_softmax(-1)

    def is_right() -> bool:
        try:
            module.set_attn_implementation("gdc_packed")
            decoder = PackedDecoder(network)
            decoder.read(context)
            decoder.next_logits([path[:1] for path in paths])
            gap = (decoder.next_logits(paths).log_softmax(-1) - stock).abs()
        except Exception:  # Each architecture has its own way of refusing a custom mask or cache.
            return False
        return bool((gap * stock.exp()).sum(-1).max() < TOLERANCE[network.dtype])

    stock_attention = module.config._attn_implementation
    AttentionInterface.register("gdc_packed", _packed_attention)
    for is_lean in (True, False):
        set_lean(module, is_lean)
        if is_right():
            return True
    module.set_attn_implementation(stock_attention)
    return False


def _packed_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor, **options: Any
) -> tuple[Tensor, None]:
    if any(options.get(extra) is not None for extra in ("softcap", "s_aux", "position_bias")):
        raise NotImplementedError
    return attend(query, key, value, attention_mask, options.get("scaling")), None
