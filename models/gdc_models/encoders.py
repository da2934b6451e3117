"""Text classifiers and sentence embedders.

They run on the CPU: the texts are short, and the GPU's memory is better spent on the writer's model.
"""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel, AutoModelForSequenceClassification

from gdc_models.download import model_folder
from gdc_models.download_progress import OnDownload
from gdc_models.linear import prepack_linear_layers
from gdc_models.loading import load_pretrained
from gdc_models.tokens import well_formed

MAX_TOKENS = 512
TOKENS_A_BATCH = 1024
KEPT_LOADED = 8

_loaded: OrderedDict[tuple[type, str], "Encoder"] = OrderedDict()


class Encoder:
    _auto_class: ClassVar[Any]

    def __init__(self, name: str, on_download: OnDownload | None) -> None:
        folder = model_folder(name, on_download)
        self._module, self._tokenizer = load_pretrained(self._auto_class, name, folder, torch.float32)
        put_weights_back = prepack_linear_layers(self._module)
        if self._encode(["a"])[0].isnan().any():
            put_weights_back()

    @classmethod
    def load(cls, name: str, on_download: OnDownload | None = None) -> Self:
        if (cls, name) not in _loaded:
            _loaded[cls, name] = cls(name, on_download)
        _loaded.move_to_end((cls, name))
        if len(_loaded) > KEPT_LOADED:
            _loaded.popitem(last=False)
        return cast(Self, _loaded[cls, name])

    @cached_property
    def pieces(self) -> list[str]:
        pieces: list[str] = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        return pieces

    @torch.inference_mode()
    def _encode(self, texts: Sequence[str]) -> list[Tensor]:
        """Batches hold texts of one length, so that no work is spent on padding."""
        if not texts:
            return []
        config = self._module.config
        # RoBERTa's first two positions are padding's.
        positions = getattr(config, "max_position_embeddings", MAX_TOKENS)
        limit = min(self._tokenizer.model_max_length, MAX_TOKENS if not 0 < positions < MAX_TOKENS else positions - 2)
        # A decoder finds a text's last token by its padding, and takes one text at a time if it has none.
        at_once = 0 if getattr(config, "pad_token_id", None) is None else TOKENS_A_BATCH
        plain = [" ".join(well_formed(text).split()) for text in texts]
        rows = self._tokenizer(plain, truncation=True, max_length=limit, split_special_tokens=True)["input_ids"]
        by_length: dict[int, list[int]] = {}
        for index, row in enumerate(rows):
            by_length.setdefault(len(row), []).append(index)
        outputs: dict[int, Tensor] = {}
        for length, indices in by_length.items():
            for batch in torch.tensor(indices).split(max(1, at_once // max(length, 1))):
                output = self._module(input_ids=torch.tensor([rows[index] for index in batch]))
                outputs.update(zip(batch.tolist(), self._result(output), strict=True))
        return [outputs[index] for index in range(len(rows))]

    def _result(self, output: Any) -> Tensor:
        raise NotImplementedError


class Classifier(Encoder):
    _auto_class = AutoModelForSequenceClassification

    @property
    def labels(self) -> list[str]:
        """In lower case."""
        return [str(label).lower() for _, label in sorted(self._module.config.id2label.items())]

    def probabilities(self, texts: Sequence[str]) -> list[dict[str, float]]:
        return [dict(zip(self.labels, row.tolist(), strict=True)) for row in self._encode(texts)]

    def _result(self, output: Any) -> Tensor:
        logits: Tensor = output.logits
        # As Transformers' own pipeline does.
        independent = self._module.config.problem_type == "multi_label_classification" or logits.shape[1] == 1
        return logits.sigmoid() if independent else logits.softmax(-1)


class Embedder(Encoder):
    _auto_class = AutoModel

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, size]: the mean of each text's token states, at unit length."""
        rows = self._encode(texts)
        return (torch.stack(rows) if rows else torch.empty(0, self._module.config.hidden_size)).numpy()

    def _result(self, output: Any) -> Tensor:
        return torch.nn.functional.normalize(output.last_hidden_state.mean(1), dim=-1)
