"""The processes of one run: one, or several under `accelerate launch`.

Each writes and learns from its own part of every batch. Weights are normalised over the whole batch and gradients
are summed, so several processes take the step that one would.
"""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object, reduce

T = TypeVar("T")


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @classmethod
    @cache
    def join(cls) -> Self:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return cls()
        state = PartialState(cpu=not torch.cuda.is_available())
        # Otherwise the group's threads may still need the interpreter as it shuts down, which aborts the process.
        atexit.register(state.destroy_process_group)
        return cls(state.process_index, state.num_processes)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def part(self, items: Sequence[T]) -> list[T]:
        return list(items[self.rank :: self.size])

    def each(self, mine: T) -> list[T]:
        """Every process's value. Like the methods below, it waits for them all."""
        return gather_object([mine]) if self.size > 1 else [mine]

    def whole(self, part: Sequence[T]) -> list[T]:
        """Undoes `part`."""
        parts = self.each(part)
        return [parts[index % self.size][index // self.size] for index in range(sum(map(len, parts)))]

    def agreed(self, mine: T) -> T:
        """The leader's value, for whatever depends on a clock or on chance."""
        return self.each(mine)[0]

    def sum_gradients(self, parameters: Sequence[torch.Tensor]) -> None:
        if self.size == 1:
            return
        mine = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
        total = reduce(torch.cat([gradient.flatten() for gradient in mine]), "sum")
        for parameter, gradient in zip(parameters, total.split([each.numel() for each in mine]), strict=True):
            parameter.grad = gradient.view_as(parameter)
