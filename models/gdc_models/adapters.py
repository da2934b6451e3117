"""PEFT LoRA adapters. Each lives in its own copy of the module tree, which shares the frozen weights.

The base model is therefore never altered, and base and adapter can take turns at no cost.
"""

import warnings
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from gdc_models.errors import GdcError, first_line
from gdc_models.language_model import LanguageModel

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
RANK = 8
# Mamba reads these layers' weights directly, so an adapter on them would be passed over.
FUSED_LAYERS = ("mixer.out_proj", "mixer.dt_proj", "mamba.out_proj", "mamba.dt_proj")


class AdaptedModel(LanguageModel):
    def __init__(self, base: LanguageModel, peft_model: Any) -> None:
        super().__init__(base.name, peft_model.eval().get_base_model(), base.vocabulary, base.packed)
        self._peft_model = peft_model
        self.parameters: list[torch.Tensor] = [p for p in peft_model.parameters() if p.requires_grad]

    @classmethod
    def fresh(cls, base: LanguageModel, seed: int) -> Self:
        """An adapter that does not yet change the model's output."""
        fused = [name for name, _ in base.network.module.named_modules() if name.endswith(FUSED_LAYERS)]
        config = LoraConfig(
            r=RANK,
            lora_alpha=2 * RANK,
            target_modules="all-linear",
            exclude_modules=fused or None,
            task_type="CAUSAL_LM",
        )
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            # PEFT corrects this setting by itself for GPT-2's transposed layers.
            warnings.filterwarnings("ignore", "fan_in_fan_out")
            torch.manual_seed(seed)
            return cls(base, get_peft_model(_shared_copy(base), config))

    @classmethod
    def open(cls, base: LanguageModel, folder: Path) -> Self:
        for file in ADAPTER_FILES:
            if not (folder / file).is_file():
                raise GdcError(f"There is no adapter in {folder}: {file} is missing.")
        try:
            with warnings.catch_warnings():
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

    def save(self, folder: Path) -> None:
        # PEFT would record the path of the download cache, which means nothing on another computer.
        self._peft_model.peft_config["default"].base_model_name_or_path = self.name
        self._peft_model.save_pretrained(folder, save_embedding_layers=False)


def _shared_copy(base: LanguageModel) -> Any:
    module = base.network.module
    return deepcopy(module, {id(tensor): tensor for tensor in (*module.parameters(), *module.buffers())})
