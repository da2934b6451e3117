"""Decodes with the model's own cache, one path at a time: slow, but right for models that cannot be packed."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from gdc_models.decoder import Checkpoint, never_stop
from gdc_models.network import Network
from gdc_models.tokens import Tokens


class UnpackedDecoder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._context: Tokens = ()
        self._context_state: tuple[Tensor, Any] = (torch.empty(0), None)
        self._caches: dict[Tokens, Any] = {}

    @torch.inference_mode()
    def read(self, context: Tokens, checkpoint: Checkpoint = never_stop) -> None:
        self._caches = {}
        if context != self._context:
            checkpoint()
            self._context_state = self._feed(context, None)
            self._context = context

    @torch.inference_mode()
    def next_logits(self, paths: Sequence[Tokens]) -> Tensor:
        logits = {}
        for path in dict.fromkeys(paths):
            logits[path], self._caches[path] = self._follow(path)
        self._caches = {path: cache for path, cache in self._caches.items() if path and path in logits}
        return torch.stack([logits[path] for path in paths])

    def forget(self) -> None:
        self._context = ()

    def score(self, context: Tokens, paths: Sequence[Tokens]) -> Tensor:
        # Padding on the right needs no mask: a causal model cannot see it.
        longest = max(map(len, paths))
        rows = [[*context, *path, *[0] * (longest - len(path))][:-1] for path in paths]
        logits, _ = self._network(rows, list(range(len(context) - 1, len(rows[0]))))
        return torch.cat([row[: len(path)] for row, path in zip(logits, paths, strict=True)])

    def _follow(self, path: Tokens) -> tuple[Tensor, Any]:
        logits, cache = self._context_state
        if not path:
            return logits, cache
        if cache is None:
            return self._feed(self._context + path, None)
        if len(path) > 1 and path[:-1] in self._caches:
            return self._feed(path[-1:], self._caches.pop(path[:-1]))
        cache = deepcopy(cache)
        for token in path:  # Recurrent layers take one token at a time once they have a state.
            logits, cache = self._feed((token,), cache)
        return logits, cache

    def _feed(self, tokens: Tokens, cache: Any) -> tuple[Tensor, Any]:
        logits, cache = self._network([list(tokens)], [len(tokens) - 1], cache, True)
        return logits[0, 0], cache
