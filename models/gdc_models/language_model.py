"""A causal language model, ready to decode."""

from copy import copy
from pathlib import Path
from typing import Any, Self

import torch
from transformers import AutoModelForCausalLM

from gdc_models.decoder import Decoder
from gdc_models.devices import best_device, best_dtype
from gdc_models.download import model_folder
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError
from gdc_models.linear import prepack_linear_layers
from gdc_models.loading import load_pretrained, stored_dtype
from gdc_models.network import Network
from gdc_models.packability import attention_window, enable_packing
from gdc_models.packed import PackedDecoder
from gdc_models.tokens import Vocabulary
from gdc_models.unpacked import UnpackedDecoder

UNBOUNDED_POSITIONS = 2**20


class LanguageModel:
    def __init__(self, name: str, module: Any, vocabulary: Vocabulary, packed: bool) -> None:
        self.name = name
        self.network = Network(module)
        self.vocabulary = vocabulary
        self.packed = packed
        self.decoder = self._new_decoder()
        config = module.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or UNBOUNDED_POSITIONS
        self.max_positions: int = min(positions, (packed and attention_window(config)) or positions)

    def twin(self) -> Self:
        """The same weights with a cache of its own, so that two jobs can take turns step by step."""
        twin = copy(self)
        twin.decoder = self._new_decoder()
        return twin

    def _new_decoder(self) -> Decoder:
        return PackedDecoder(self.network) if self.packed else UnpackedDecoder(self.network)

    @classmethod
    def load(cls, name: str, on_download: OnDownload | None = None) -> Self:
        """`name` is a Hugging Face name or a folder."""
        folder = model_folder(name, on_download)
        device = best_device()
        dtype = stored_dtype(folder) if device.type == "cpu" else best_dtype(device)
        module, tokenizer = load_pretrained(AutoModelForCausalLM, name, folder, dtype)
        if device.type == "cpu" and any(buffer.dtype == dtype != torch.float32 for buffer in module.buffers()):
            # It has computed a table of its own at that width.
            module, tokenizer = load_pretrained(AutoModelForCausalLM, name, folder, torch.float32)
        if any(kind.endswith("MaskedLM") for kind in module.config.architectures or ()):
            raise GdcError(f"The model “{name}” fills in gaps; it cannot continue a text.")
        put_weights_back = prepack_linear_layers(module.to(device))
        network = Network(module)
        # A NaN fails this check. Other decoders take several paths through a model, which no check would cover.
        if not (packed := enable_packing(network)):
            put_weights_back()
            packed = enable_packing(network)
        eos = module.generation_config.eos_token_id
        eos_ids = [eos] if isinstance(eos, int) else eos or []
        vocabulary = Vocabulary(tokenizer, module.get_output_embeddings().weight.shape[0], eos_ids)
        name = str(folder.resolve()) if folder == Path(name).expanduser() else name
        return cls(name, module, vocabulary, packed)
