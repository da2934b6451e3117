"""Starting, watching, editing, auditing and exporting a draft's batch."""

from base64 import b64decode
from typing import Any

import gdc_core
from gdc_core.batches.tables import table_from_bytes
from gdc_core.studio.export import export_batch
from gdc_core.studio.studio import Studio
from gdc_ui.downloads import Downloads
from gdc_ui.panels.panel import Function

FINDINGS_SHOWN = 30


def functions(studio: Studio, downloads: Downloads) -> list[Function]:
    jobs, store = studio.batches, studio.batches.store

    def start_batch(draft: int, settings: dict[str, Any], afresh: bool) -> None:
        jobs.start(draft, settings, afresh)

    def stop_batch(draft: int) -> None:
        jobs.stop(draft)

    def batch_status(draft: int, shown: str | list[int], page: int) -> dict[str, Any] | None:
        status = jobs.status(draft)
        return status and status | store.page(draft, shown, page)

    def edit_line(draft: int, number: int, seen: str, text: str) -> int:
        return jobs.change_line(draft, number, seen, text=text.strip(), locked=True, rejected=False, spare=False)

    def mark_line(draft: int, number: int, seen: str, locked: bool, rejected: bool) -> None:
        jobs.change_line(draft, number, seen, locked=locked, rejected=rejected, spare=False)

    def choose_table(draft: int, name: str, data: str) -> dict[str, Any]:
        table = table_from_bytes(file := b64decode(data), name)
        store.set_table_file(draft, (name, file))
        return {"name": name, "rows": len(table), "columns": list(table[0])}

    def drop_table(draft: int) -> None:
        store.set_table_file(draft, None)

    def audit(draft: int) -> dict[str, Any]:
        batch = jobs.checked(draft)
        number_of = {line: number for number, line in enumerate(batch.all_lines)}
        found, numbers = gdc_core.audit_batch(batch), [number_of[line] for line in batch.lines]
        findings = {
            "openings": list(found.openings.items()),
            "twins": [(f"{numbers[a] + 1} · {numbers[b] + 1}", [a, b]) for a, b in found.near_duplicates],
            "inventions": list(found.inventions.items()),
        }
        return {
            "counts": [[name, wanted, found.delivered[name]] for name, wanted in found.wanted.items()],
            "findings": {
                kind: {
                    "count": len(each),
                    "first": [(label, [numbers[index] for index in lines]) for label, lines in each[:FINDINGS_SHOWN]],
                }
                for kind, each in findings.items()
            },
        }

    def export_lines(draft: int, suffix: str) -> str:
        return downloads.offer(suffix, lambda path: export_batch(jobs.checked(draft), path))

    return [start_batch, stop_batch, batch_status, edit_line, mark_line, choose_table, drop_table, audit, export_lines]
