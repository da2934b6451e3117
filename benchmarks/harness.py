"""What the benchmarks share."""

import argparse
import resource
import statistics
import time
import tomllib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM
from transformers.utils import logging

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M"


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("draft", type=Path, help="a long English draft")
    parser.add_argument("--model", default=SMALL_MODEL)
    return parser


def scene_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scenes", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--model", default=SMALL_MODEL)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--print", action="store_true", help="show the candidates")
    return parser


def scenes(options: argparse.Namespace) -> list[dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("scenes.toml").read_text(encoding="utf-8"))[options.scenes]


def words(*entries: str, share: float = 1, **fields: Any) -> dict[str, Any]:
    return {"kind": "words", "words": list(entries), "share": share, **fields}


def stock_model(name: str, device: torch.device, dtype: torch.dtype) -> Any:
    """The model as Transformers loads it, untouched by this project."""
    logging.disable_progress_bar()
    return AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device).eval()


def generate(model: Any, context: Sequence[int], count: int, tokens: int, **options: Any) -> list[list[int]]:
    inputs = torch.tensor([context], device=model.device)
    outputs = model.generate(
        input_ids=inputs,
        attention_mask=torch.ones_like(inputs),
        do_sample=True,
        top_k=0,
        num_return_sequences=count,
        max_new_tokens=tokens,
        **options,
    )
    return outputs[:, len(context) :].tolist()


def seconds(action: Callable[..., object], *args: Any, **options: Any) -> float:
    started = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - started


def until(condition: Callable[[], Any], pause: float = 0.05) -> Any:
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, "It hangs"
        time.sleep(pause)
    return found


def peak_gigabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss * 1024 / 1e9  # Linux reports kibibytes.


def spread(times: Sequence[float]) -> str:
    return f"{statistics.median(times):.2f}" + (f" ({min(times):.2f}–{max(times):.2f})" if len(times) > 1 else "")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
