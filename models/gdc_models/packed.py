"""Decodes any number of continuations in one row, kept apart by a 4-D mask and position ids.

The context is stored once, paths share their common prefixes, and branching from any prefix is free.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.network import Network
from gdc_models.tokens import Tokens

# Contexts are read and reused in whole chunks, so rounding never depends on what was read before.
CHUNK = 128


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float | None) -> Tensor:
    """[1, tokens, heads, head size]. Given a mask, the stock kernel copies the cache for each query head.

    This folds the heads that share keys into one longer row of queries instead.
    """
    _, heads, length, size = query.shape
    groups = heads // key.shape[1]
    query, mask = query.reshape(1, -1, groups * length, size), torch.cat([mask] * groups, 2) if groups > 1 else mask
    output = torch.nn.functional.scaled_dot_product_attention(query, key, value, mask, scale=scale)
    return output.reshape(1, heads, length, -1).transpose(1, 2).contiguous()


class PathTree:
    """Gives each prefix of the paths a slot in the row, after `offset` slots that every path can see."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.size = offset
        self._lineages: dict[Tokens, list[int]] = {(): []}

    def grow(self, paths: Sequence[Tokens], dtype: torch.dtype) -> tuple[list[int], list[int], dict[str, Tensor]]:
        """The tokens to feed, the index among them of each path's last one, and the model's other inputs."""
        start = self.size
        fed: list[Tokens] = []
        for path in paths:
            known = len(path)
            if path in self._lineages and self._lineages[path][-1] < start:
                known -= 1  # Its logits were not kept, so its last token is fed again.
            while path[:known] not in self._lineages:
                known -= 1
            for length in range(known + 1, len(path) + 1):
                self._lineages[path[:length]] = [*self._lineages[path[: length - 1]], self.size]
                self.size += 1
                fed.append(path[:length])
        mask = np.full((len(fed), self.size), -np.inf, dtype=np.float32)
        mask[:, : self.offset] = 0
        for row, path in zip(mask, fed, strict=True):
            row[self._lineages[path]] = 0
        inputs = {
            "attention_mask": torch.from_numpy(mask).to(dtype)[None, None],
            "position_ids": torch.tensor([[self.offset + len(path) - 1 for path in fed]]),
        }
        return [path[-1] for path in fed], [self._lineages[path][-1] - start for path in paths], inputs


class GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """A layer's keys and values, written in place: the stock layer copies all of them at every step."""

    length = 0
    _store: Tensor | None = None  # [2, 1, heads, capacity, head size]

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        start, end = self.length, self.length + keys.shape[2]
        if self._store is None or end > self._store.shape[3]:
            larger = keys.new_empty(2, 1, keys.shape[1], end * 3 // 2 + CHUNK, keys.shape[3])
            if self._store is not None:
                larger[:, :, :, :start] = self._store[:, :, :, :start]
            self._store = larger
        torch.stack((keys, values), out=self._store.narrow(3, start, end - start))
        all_keys, all_values = self._store.narrow(3, 0, end).unbind()
        self.length = end
        return all_keys, all_values

    def get_seq_length(self) -> int:
        return self.length


class PackedDecoder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._cache = Cache(layer_class_to_replicate=GrowingLayer)
        self._context: Tokens = ()
        self._context_logits = torch.empty(0)
        self._tree = PathTree(0)

    @torch.inference_mode()
    def read(self, context: Tokens, checkpoint: Checkpoint = never_stop) -> None:
        if context != self._context:
            for start in range(0, len(context), CHUNK):
                end = start + CHUNK
                if end < len(context) and self._context[:end] == context[:end]:
                    continue
                checkpoint()
                self._context = context[:start]
                self._rewind(start)
                self._context_logits = self._feed([context[start:end]])
                self._context = context[:end]
        self._rewind(len(context))

    @torch.inference_mode()
    def next_logits(self, paths: Sequence[Tokens]) -> Tensor:
        if all(paths):
            return self._feed(paths)
        logits = self._context_logits.repeat(len(paths), 1)
        if started := [index for index, path in enumerate(paths) if path]:
            logits[started] = self._feed([paths[index] for index in started])
        return logits

    def forget(self) -> None:
        self._context = ()

    def score(self, context: Tokens, paths: Sequence[Tokens]) -> Tensor:
        prefixes = [context + path[:length] for path in paths for length in range(len(path))]
        tokens, keep, inputs = PathTree(0).grow(prefixes, self._network.dtype)
        return self._network([tokens], keep, None, False, **inputs)[0][0]

    def _rewind(self, length: int) -> None:
        self._tree = PathTree(length)
        for layer in self._cache.layers:
            layer.length = length

    def _feed(self, paths: Sequence[Tokens]) -> Tensor:
        tokens, keep, inputs = self._tree.grow(paths, self._network.dtype)
        return self._network([tokens], keep, self._cache, True, **inputs)[0][0]
