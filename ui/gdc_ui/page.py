"""Lays the panels out. Each panel is an HTML file, a script and the Python functions that the script calls."""

from pathlib import Path
from typing import Any

import gradio as gr
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from gdc_core.studio.studio import Studio
from gdc_ui.api import offer_api
from gdc_ui.downloads import Downloads
from gdc_ui.panels import batch, cards, drafts, editor, model, rules, training
from gdc_ui.panels.panel import STATIC, panel

QUEUE_PAUSE_SECONDS = 0.1


def build(studio: Studio, downloads: Downloads) -> gr.Blocks:
    page = gr.Blocks(title="GDC Writer", analytics_enabled=False, fill_width=True)
    with page, gr.Column(elem_id="desk"):
        with gr.Row(elem_id="top"):
            panel("drafts", drafts.functions(studio, downloads))
            panel("model", model.functions(studio))
            panel("settings", [])
        with gr.Column(elem_id="controls"):
            panel("rules", rules.functions(studio))
            panel("training", training.functions(studio))
        panel("editor", editor.functions(studio))
        panel("cards", cards.functions(studio))
        panel("batch", batch.functions(studio, downloads))
        offer_api(studio)
    # The idle queue would wake 1,000 times a second, each time taking a core from the model.
    page._queue.sleep_when_free = page._queue.progress_update_sleep_when_free = QUEUE_PAUSE_SECONDS
    return page


def static_routes() -> list[BaseRoute]:
    return [
        Mount("/gdc", StaticFiles(directory=STATIC)),
        Route("/manifest.json", lambda request: FileResponse(STATIC / "manifest.json")),
    ]


def appearance() -> dict[str, Any]:
    return {
        # Gradio's themes would fetch their fonts from Google.
        "theme": gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        "head": "".join(f'<link rel="stylesheet" href="/gdc/{sheet.name}">' for sheet in sorted(STATIC.glob("*.css"))),
        "favicon_path": Path(STATIC, "icon.svg"),
        "footer_links": [],
    }
