"""PEFT LoRA adapters. Each lives in its own copy of the module tree, which shares the frozen weights.

The base model is therefore never altered, and base and adapter can take turns at no cost.
"""

import warnings
from collections.abc import Callable
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners import lora
from safetensors import SafetensorError
from transformers.pytorch_utils import Conv1D

from gdc_models.errors import GdcError, first_line
from gdc_models.language_model import LanguageModel
from gdc_models.levers import Levers
from gdc_models.model_files import ADAPTER_FILES

RANK = 8
# Mamba reads these layers' weights directly, so an adapter on them would be passed over.
FUSED_LAYERS = ("mixer.out_proj", "mixer.dt_proj", "mamba.out_proj", "mamba.dt_proj")
# PEFT corrects the first by itself for GPT-2's transposed layers. Levers are meant to leave the embeddings alone.
EXPECTED_WARNINGS = "fan_in_fan_out|.*tie_word_embeddings"


class AdaptedModel(LanguageModel):
    def __init__(self, base: LanguageModel, peft_model: Any) -> None:
        super().__init__(base.name, peft_model.eval().get_base_model(), base.vocabulary, base.packed)
        self._peft_model = peft_model
        for layer in peft_model.modules():
            if type(layer) is lora.Linear and not (layer.lora_variant or layer.lora_bias["default"]):
                layer.forward = _fused(layer)
        output = self.network.module.get_output_embeddings()
        self.levers = Levers(self, output) if hasattr(output, "lora_A") else None
        self.parameters: list[torch.Tensor] = [p for p in peft_model.parameters() if p.requires_grad]

    @classmethod
    def fresh(cls, base: LanguageModel, seed: int) -> Self:
        """An adapter that does not yet change the model's output."""
        layers = [
            name
            for name, layer in base.network.module.named_modules()
            if isinstance(layer, torch.nn.Linear | Conv1D) and not name.endswith(FUSED_LAYERS)
        ]
        config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=layers, task_type="CAUSAL_LM")
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", EXPECTED_WARNINGS)
            torch.manual_seed(seed)
            return cls(base, get_peft_model(_shared_copy(base), config))

    @classmethod
    def open(cls, base: LanguageModel, folder: Path) -> Self:
        for file in ADAPTER_FILES:
            if not (folder / file).is_file():
                raise GdcError(f"There is no adapter in {folder}: {file} is missing.")
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", EXPECTED_WARNINGS)
                warnings.filterwarnings("error", "Found missing adapter keys")
                peft_model = PeftModel.from_pretrained(_shared_copy(base), folder, is_trainable=True)
        except Exception as error:  # Damage and a mismatch of shapes each fail in several ways.
            raise GdcError(
                f"The adapter in {folder} is damaged, or was not made for {base.name}: {first_line(error)}"
            ) from error
        return cls(base, peft_model)

    @torch.no_grad()
    def copy_from(self, other: "AdaptedModel") -> None:
        for mine, theirs in zip(self.parameters, other.parameters, strict=True):
            mine.copy_(theirs)
        self.decoder.forget()

    def fingerprint(self) -> str:
        """Changes whenever the trained weights do."""
        return sha256(b"".join(each.detach().float().cpu().numpy().tobytes() for each in self.parameters)).hexdigest()

    def save(self, folder: Path) -> None:
        # PEFT would record the path of the download cache, which means nothing on another computer.
        self._peft_model.peft_config["default"].base_model_name_or_path = self.name
        try:
            self._peft_model.save_pretrained(folder, save_embedding_layers=False)
        except SafetensorError as error:  # It stands for any failure to write, such as a full disk.
            raise OSError(None, first_line(error)) from error


def _fused(layer: Any) -> Callable[[torch.Tensor], torch.Tensor]:
    """PEFT's own forward serves every kind of adapter, and costs as much as a small model's layer does."""
    frozen, scaling = layer.base_layer.forward, layer.scaling["default"]
    down, up = layer.lora_A["default"].weight, layer.lora_B["default"].weight

    def forward(inputs: torch.Tensor) -> torch.Tensor:
        outputs = frozen(inputs)
        narrow = (inputs.flatten(0, -2).to(down.dtype) @ down.T).to(outputs.dtype)
        return outputs.flatten(0, -2).addmm(narrow, up.T.to(outputs.dtype), alpha=scaling).view(outputs.shape)  # type: ignore[no-any-return]

    return forward


def _shared_copy(base: LanguageModel) -> Any:
    module = base.network.module
    return deepcopy(module, {id(tensor): tensor for tensor in (*module.parameters(), *module.buffers())})
