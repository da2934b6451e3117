"""A run as one file to give away: the PEFT adapter, its record and a model card."""

import io
import json
import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from gdc_core.files import read_bytes, write_whole
from gdc_core.studio.export import markdown_text
from gdc_core.training.folder import RECORD, read_run
from gdc_core.training.record import Run
from gdc_models.errors import GdcError
from gdc_models.model_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS

MAX_ADAPTER_BYTES = 2**31

_CARD = """\
---
base_model: {model}
library_name: peft
pipeline_tag: text-generation
tags: [lora, distributional-control]
---

# {name}

A LoRA adapter that steers its base model towards the rules below. It was trained with GDC Writer, by the method
`{run.method}`, on {run.samples:,} samples. The base model's licence applies to it.

{results}
## Use

```python
from peft import PeftModel
from transformers import AutoModelForCausalLM

base = AutoModelForCausalLM.from_pretrained({model})
model = PeftModel.from_pretrained(base, "path/to/this/folder")
```

The shares hold for sampling at temperature 1 with no top-k or top-p cut, over {length}, after text like the
draft that it was trained on. They hold on average, not in every sample. `run.json` has the rules in full.
"""


def export_run(folder: str | os.PathLike[str], path: str | os.PathLike[str]) -> None:
    """Writes the run in `folder` as a .zip file."""
    target = Path(path).expanduser()
    if target.suffix.lower() != ".zip":
        raise GdcError(f"Cannot export a run to “{target.name}”; the file's name must end in .zip.")
    write_whole(target, run_archive(Path(folder).expanduser()))


def run_archive(folder: Path, name: str | None = None) -> bytes:
    run = read_run(folder)
    # The path of a model in a folder would tell strangers about this computer.
    model = Path(run.model).name if Path(run.model).is_absolute() else run.model
    run = replace(run, model=model, name=name or run.name or folder.name)
    config, weights = (
        read_bytes(folder / file, "file", MAX_ADAPTER_BYTES) for file in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)
    )
    try:
        settings = json.loads(config) | {"base_model_name_or_path": model}
    except (ValueError, TypeError):
        raise GdcError(f"{folder / ADAPTER_CONFIG} is damaged.") from None
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        archive.writestr("README.md", model_card(run))
        archive.writestr(ADAPTER_CONFIG, json.dumps(settings, indent=1))
        archive.writestr(ADAPTER_WEIGHTS, weights)
        archive.writestr(RECORD, run.to_json())
    return data.getvalue()


def model_card(run: Run) -> str:
    length = f"{run.length} tokens" if isinstance(run.length, int) else f"a {run.length}"
    return _CARD.format(
        model=json.dumps(run.model), name=markdown_text(run.name), run=run, results=_results(run), length=length
    )


def _results(run: Run) -> str:
    last = run.measurements[-1] if run.measurements else None
    lines = ["| Rule | Kind | Target | Own share (95% interval) |", "|---|---|---|---|"]
    for rule in run.rules:
        name = rule["name"]
        own = "{:.0%} ({:.0%} to {:.0%})".format(last.shares[name], *last.intervals[name]) if last else "not measured"
        lines.append(f"| {markdown_text(name)} | {rule['kind']} | {rule['share']:.0%} | {own} |")
    if last:
        lines += ["", f"From {last.size} unguided samples, in which KL(adapter‖base) was {last.drift:.1f} nats."]
    return "\n".join([*lines, ""])
