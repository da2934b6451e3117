"""Hugging Face text classifiers."""

import torch
from transformers import AutoModelForSequenceClassification

from gdc_models.download import model_folder
from gdc_models.download_progress import OnDownload
from gdc_models.linear import prepack_linear_layers
from gdc_models.loading import load_pretrained


class Classifier:
    """Runs on the CPU: the texts are short, and the GPU's memory is better spent on the writer's model."""

    def __init__(self, name: str, on_download: OnDownload | None) -> None:
        self._module, self._tokenizer = load_pretrained(
            AutoModelForSequenceClassification, name, model_folder(name, on_download), torch.float32
        )
        prepack_linear_layers(self._module)

    @torch.inference_mode()
    def probabilities(self, text: str) -> dict[str, float]:
        """By lower-case label."""
        inputs = self._tokenizer(text, truncation=True, split_special_tokens=True, return_tensors="pt")
        values = self._module(**inputs).logits[0].softmax(-1).tolist()
        return {label.lower(): values[index] for index, label in self._module.config.id2label.items()}


_loaded: dict[str, Classifier] = {}


def load_classifier(name: str, on_download: OnDownload | None = None) -> Classifier:
    if name not in _loaded:
        _loaded[name] = Classifier(name, on_download)
    return _loaded[name]
