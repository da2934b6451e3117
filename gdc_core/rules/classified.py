"""The `classifier` rule: a label from any Hugging Face text classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from gdc_core.rules.language import known_scripts, main_script
from gdc_core.rules.rule import ModelFeature, Passage, Reading
from gdc_models.download_progress import OnDownload
from gdc_models.errors import GdcError

if TYPE_CHECKING:
    from gdc_models.encoders import Classifier


@dataclass(frozen=True)
class Classified(ModelFeature):
    model: str
    wanted_label: str
    threshold: float = 0.5

    @property
    def label(self) -> str:
        return self.wanted_label

    def prepare(self, on_download: OnDownload | None = None) -> None:
        labels = classifier(self.model, on_download).labels
        if self.wanted_label.lower() not in labels:
            raise GdcError(f"The model “{self.model}” has no label “{self.wanted_label}”, only {', '.join(labels)}.")

    def can_judge(self, text: str) -> bool:
        return classifier_reads(self.model, text)

    def read_all(self, passages: Sequence[Passage]) -> list[Reading]:
        tables = classifier(self.model).probabilities([passage.text for passage in passages])
        return [Reading(table[self.wanted_label.lower()] >= self.threshold) for table in tables]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "classifier", "model": self.model, "label": self.wanted_label, "threshold": self.threshold}


def classifier(name: str, on_download: OnDownload | None = None) -> "Classifier":
    from gdc_models.encoders import Classifier  # Rules are parsed before torch has loaded.

    return Classifier.load(name, on_download)


def classifier_reads(name: str, text: str) -> bool:
    script = main_script(text)
    return script == "Latin" or script in _scripts(name)


@cache
def _scripts(name: str) -> frozenset[str]:
    return known_scripts(classifier(name).pieces)
