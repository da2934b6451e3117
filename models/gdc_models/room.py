"""How much training work fits on the device at once."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import torch

from gdc_models.errors import GdcError, is_out_of_memory
from gdc_models.language_model import LanguageModel

T = TypeVar("T")

# A CPU's sizes are fixed, so that a seed gives the same run whatever else is open. They also bound the time
# for which a run cannot be stopped.
CPU_ROWS, CPU_TOKENS = 24, 256
# Packed attention grows with the square of the rows, and the guide works a row at a time.
MAX_ROWS, MAX_TOKENS = 96, 2048
# The rest is left for the app's own suggestions.
FREE_MEMORY_USED = 0.5


@dataclass
class Room:
    # Rows decoded together, and tokens in one backward pass.
    rows: int = CPU_ROWS
    tokens: int = CPU_TOKENS

    @classmethod
    def on_device(cls, model: LanguageModel) -> Self:
        device = model.network.device
        return cls.within(model, torch.cuda.mem_get_info(device)[0]) if device.type == "cuda" else cls()

    @classmethod
    def within(cls, model: LanguageModel, free_bytes: int) -> Self:
        config = model.network.module.config.get_text_config()
        # Roughly what a backward pass keeps: some 40 vectors a layer, and five rows of float32 logits.
        a_token = 4 * (40 * config.num_hidden_layers * config.hidden_size + 5 * model.vocabulary.size)
        tokens = max(1, min(MAX_TOKENS, int(FREE_MEMORY_USED * free_bytes / a_token)))
        return cls(max(1, min(MAX_ROWS, tokens * CPU_ROWS // CPU_TOKENS)), tokens)

    def fitted(self, work: Callable[[], T]) -> T:
        """Runs `work`, which reads these sizes. If memory runs out, halves them and starts it again."""
        while True:
            try:
                return work()
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            if self.rows == self.tokens == 1:
                raise GdcError(
                    "There is not enough memory to train this model; close other programs, or use a smaller one."
                )
            self.rows, self.tokens = max(1, self.rows // 2), max(1, self.tokens // 2)
            gc.collect()
            torch.cuda.empty_cache()
