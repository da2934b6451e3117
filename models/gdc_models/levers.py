"""Levers: the part of an adapter that sits on the output layer.

Each rank is one fixed direction in logit space, such as "the wanted words". Training only learns how hard to pull
it in each state, which disturbs no other token and takes a few steps where the inner layers take hundreds.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from gdc_models.language_model import LanguageModel
from gdc_models.tokens import Tokens, Vector

# Adam moves every weight by about its rate. A lever then moves by about this many logits for each unit of rate.
LOGITS_A_RATE = 150


class Levers:
    def __init__(self, model: LanguageModel, layer: Any) -> None:
        """`layer` is PEFT's wrapper of the model's output layer."""
        self._model, self._layer = model, layer
        self._gains: Tensor = layer.lora_A["default"].weight  # [rank, hidden]
        self._directions: Tensor = layer.lora_B["default"].weight.requires_grad_(False)  # [vocabulary, rank]
        self._scaling: float = layer.scaling["default"]

    @torch.inference_mode()
    def observe(self, context: Tokens, paths: Sequence[Tokens]) -> tuple[Vector, Vector]:
        """Before each token of each path: the state that the levers read, and the next-token probabilities."""
        model, seen, states, tables = self._model, list[Tensor](), [], []
        # Otherwise the layer also sees padding and context, and only a lone path's states are sure to come last.
        groups = [paths] if model.packed and model.network.selects_logits else [[path] for path in paths]
        with self._layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0])):
            for group in groups:
                tables.append(model.decoder.score(context, group).softmax(-1))
                states.append(seen.pop()[-len(tables[-1]) :].float())
        return torch.cat(states).cpu().numpy(), torch.cat(tables).cpu().numpy()

    @torch.no_grad()
    def install(self, direction: Vector, typical_states: Vector) -> int | None:
        """The lever for a direction whose largest entry is ±1: its old one, a spare one, or None."""
        wanted = torch.from_numpy(direction).to(self._directions)
        sizes = self._directions.abs().amax(0).tolist()
        for lever, size in enumerate(sizes):
            if size and torch.allclose(self._directions[:, lever] / size, wanted, atol=1e-3):
                return lever
        if all(sizes):
            return None
        lever = sizes.index(0)
        self._gains[lever] = 0
        self._directions[:, lever] = wanted * LOGITS_A_RATE / (self._scaling * abs(typical_states).sum(1).mean())
        return lever

    @torch.no_grad()
    def pull(self, lever: int, weights: Vector) -> None:
        """Adds the lever's direction to the logits, times the product of `weights` and the state."""
        size = self._scaling * self._directions[:, lever].abs().max()
        self._gains[lever] += torch.from_numpy(weights).to(self._gains) / size
        self._model.decoder.forget()
