"""Levers: the part of an adapter that sits on the output layer.

Each rank is one fixed direction in logit space, such as "the wanted words". Training only learns how hard to pull
it in each state, which disturbs no other token and takes a few steps where the inner layers take hundreds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gdc_models.tokens import Vector

# Adam moves every weight by about its rate. A lever then moves by about this many logits for each unit of rate.
LOGITS_A_RATE = 150
RIDGE = 1e-3


@dataclass
class States:
    """Sums over the output layer's inputs."""

    count: int = 0
    size: Any = 0.0
    total: Any = 0.0
    products: Any = 0.0

    def add(self, states: Tensor) -> None:
        rows = states.detach().flatten(0, -2).float()
        self.count += len(rows)
        self.size = self.size + rows.abs().sum()
        self.total = self.total + rows.sum(0)
        self.products = self.products + rows.T @ rows

    def constant(self) -> Vector:
        """Weights whose product with any state is about 1. They stand in for the bias that LoRA lacks."""
        products = self.products.cpu().double()
        products += RIDGE * products.diagonal().mean() * torch.eye(len(products))
        weights: Vector = torch.linalg.solve(products, self.total.cpu().double()).float().numpy()
        return weights


class Levers:
    def __init__(self, layer: Any) -> None:
        """`layer` is PEFT's wrapper of the output layer."""
        self._layer = layer
        self._gains: Tensor = layer.lora_A["default"].weight  # [rank, hidden]
        self._directions: Tensor = layer.lora_B["default"].weight.requires_grad_(False)  # [vocabulary, rank]
        self._scaling: float = layer.scaling["default"]

    @contextmanager
    def watching(self) -> Iterator[States]:
        states = States()
        with self._layer.register_forward_pre_hook(lambda _, inputs: states.add(inputs[0])):
            yield states

    @torch.no_grad()
    def install(self, direction: Vector, typical: States) -> int | None:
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
        self._directions[:, lever] = wanted * LOGITS_A_RATE * typical.count / (self._scaling * typical.size)
        return lever

    @torch.no_grad()
    def pull(self, lever: int, logits: float, constant: Vector) -> None:
        """Adds `logits` × the lever's direction to the model's output, in every state."""
        size = self._scaling * self._directions[:, lever].abs().max()
        self._gains[lever] += torch.from_numpy(constant).to(self._gains) * logits / size
