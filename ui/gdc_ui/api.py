"""What the running app offers to `gradio_client`."""

import secrets
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import gradio as gr
from gradio.events import api

from gdc_core import GdcError
from gdc_core.sampling.slate import Slate
from gdc_core.studio.export import Export
from gdc_core.studio.runs import UNDER_WAY
from gdc_core.studio.studio import Studio
from gdc_ui.downloads import in_base64

OPTIONS = [
    "length",
    "min_words",
    "max_words",
    "max_chars",
    "temperature",
    "min_p",
    "after",
    "instead_of",
    "notes",
    "max_seconds",
]
POLL_SECONDS = 0.2


def offer_api(studio: Studio) -> None:
    """Call it inside the page's `gr.Blocks`."""

    def suggest(
        text: str,
        rules: list[Any] | None = None,
        n: int = 6,
        seed: int | None = None,
        run: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        if unknown := set(options or ()) - set(OPTIONS):
            raise GdcError(f"There is no option `{min(unknown)}`, only {', '.join(OPTIONS)}.")
        folder, caller = None if run is None else studio.runs.get(run).folder, secrets.token_hex(8)
        studio.engine.ask(caller, text, lambda model: folder, rules=_listed(rules), n=n, seed=seed, **options or {})
        frame = studio.engine.outcome(caller)
        if frame.slate is None:
            raise GdcError(frame.error)
        return frame.slate.to_dict()

    def train(
        text: str, rules: list[Any], max_seconds: float = 300, length: str | int = "sentence", effort: str = "thorough"
    ) -> dict[str, Any]:
        studio.engine.run(lambda: None).result()  # The model may still be loading.
        if studio.jobs.is_busy:
            raise GdcError("Another run is training; wait for it, or stop it on the page.")
        id = studio.train(text, _listed(rules), length, effort, max_seconds, None)
        while (run := studio.runs.get(id)).state in UNDER_WAY:
            time.sleep(POLL_SECONDS)
        if run.state == "failed":
            raise GdcError(run.message)
        return {**(run.summary or {}), "id": id, "state": run.state, "folder": str(run.folder)}

    def export(slate: dict[str, Any], suffix: str) -> str:
        try:
            parsed = Slate.from_dict(slate)
        except (KeyError, TypeError):
            raise GdcError("`slate` must be what /suggest returned.") from None
        return in_base64(Export.of_slate(parsed), suffix)

    functions: list[Callable[..., Any]] = [suggest, train, export]
    for function in functions:
        api(_reporting(function), api_name=function.__name__, concurrency_limit=1)


def _listed(rules: object) -> list[Any]:
    """A string would be read as the path of a file."""
    if not isinstance(rules, list | None):
        raise GdcError("`rules` takes a list of rules.")
    return rules or []


def _reporting(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def report(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except GdcError as error:
            raise gr.Error(str(error), print_exception=False) from None

    return report
