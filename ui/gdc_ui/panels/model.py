"""Which model is loaded, and how its download is going."""

from dataclasses import asdict
from typing import Any

from gdc_core.studio.studio import Studio
from gdc_models.catalogue import CATALOGUE
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    def model_status() -> dict[str, Any]:
        return asdict(studio.engine.status)

    def choose_model(name: str) -> None:
        studio.choose_model(name.strip())

    def list_models() -> list[dict[str, Any]]:
        from gdc_models.download import is_on_disk  # The hub client would slow the page's start.

        return [asdict(each) | {"is_on_disk": is_on_disk(each.name)} for each in CATALOGUE]

    return [model_status, choose_model, list_models]
