"""Asking for suggestions, collecting them as they are written, keeping and exporting them."""

from dataclasses import asdict
from typing import Any

from gdc_core.rules.rule import legend
from gdc_core.sampling.slate import Slate
from gdc_core.studio.export import Export
from gdc_core.studio.history import PAGE_SIZE
from gdc_core.studio.studio import Studio
from gdc_ui.downloads import in_base64
from gdc_ui.panels.panel import Function

# Short, because a browser allows all its tabs only six connections between them.
WAIT_SECONDS = 0.25
# A writer would rather see what there is than wait longer.
MAX_SECONDS = {"sentence": 45, "paragraph": 120}


def functions(studio: Studio) -> list[Function]:
    def ask(tab: str, text: str, rules: list[Any], length: str, limits: dict[str, int], **options: Any) -> None:
        studio.ask(tab, text, rules, length=length, max_seconds=MAX_SECONDS.get(length), **limits, **options)

    def next_frame(tab: str, seen: int) -> dict[str, Any]:
        return asdict(studio.engine.frame(tab, seen, WAIT_SECONDS))

    def stop_asking(tab: str) -> None:
        studio.engine.stop(tab)

    def read_ahead(text: str, rules: list[Any], notes: str) -> None:
        studio.read_ahead(text, rules, notes)

    def write_ahead(rules: list[Any]) -> None:
        studio.write_ahead(rules)

    def model_context(text: str, rules: list[Any], notes: str, length: str) -> dict[str, Any]:
        read, tokens = studio.context(text, rules, notes, length)
        return {"text": read, "tokens": tokens}

    def export_slate(slate: dict[str, Any], suffix: str) -> str:
        return in_base64(Export.of_slate(Slate.from_dict(slate)), suffix)

    def export_starred(draft: int, suffix: str) -> str:
        return in_base64(studio.history.starred(draft), suffix)

    def keep_slate(draft: int, lead: str, slate: dict[str, Any]) -> list[dict[str, Any]]:
        return studio.history.keep(draft, lead, Slate.from_dict(slate))

    def star_candidate(id: int, starred: bool) -> None:
        studio.history.star(id, starred)

    def past_candidates(draft: int, starred: bool, containing: str, before: int | None) -> dict[str, Any]:
        found = studio.history.page(draft, starred, containing, before)
        shown = [each | {"source": None, "rules": legend(each["source"]["rules"])} for each in found]
        return {"candidates": shown, "has_more": len(found) == PAGE_SIZE}

    asking: list[Function] = [ask, next_frame, stop_asking, read_ahead, write_ahead, model_context]
    return [*asking, export_slate, export_starred, keep_slate, star_candidate, past_candidates]
