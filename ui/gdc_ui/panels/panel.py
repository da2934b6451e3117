"""Joins a panel's markup, script and Python functions in one `gr.HTML`.

The markup is static and users' text travels only as JSON, because Gradio runs templates as JavaScript.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from gdc_core import GdcError

STATIC = Path(__file__).parent.parent / "static"

Function = Callable[..., Any]


def panel(name: str, functions: Sequence[Function]) -> gr.HTML:
    return gr.HTML(
        html_template=(STATIC / f"{name}.html").read_text(encoding="utf-8"),
        js_on_load=f"import('/gdc/panels.js').then((panels) => panels.mount('{name}', element, server));",
        server_functions=[_answering(function) for function in functions],
        apply_default_css=False,
        elem_id=name,
    )


def _answering(function: Function) -> Function:
    """An exception would reach the script as `undefined`, so errors are sent as results."""

    def answer(arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": function(**arguments)}
        except GdcError as error:
            return {"error": str(error)}

    answer.__name__ = function.__name__
    return answer
