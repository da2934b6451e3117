"""Which model is loaded, and how its download is going."""

from dataclasses import asdict
from typing import Any

from gdc_core.studio.studio import Studio
from gdc_ui.panels.panel import Function


def functions(studio: Studio) -> list[Function]:
    def model_status() -> dict[str, Any]:
        return asdict(studio.engine.status)

    def choose_model(name: str) -> None:
        studio.choose_model(name.strip())

    return [model_status, choose_model]
