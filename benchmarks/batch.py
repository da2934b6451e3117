"""A batch with two ratios, a tone, 500 bans and a length limit, beside `model.generate` followed by filtering."""

import argparse
import multiprocessing
import re
import resource
import time
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from gdc_core import Batch, Writer
from gdc_core.batches.filling import list_text
from gdc_core.rules.rule import Passage, read_passages
from gdc_core.studio.drafts import open_draft
from gdc_core.studio.writer import MIN_P, TEMPERATURE
from harness import arguments, generate, peak_gigabytes, print_table, seconds, stock_model, words

MAX_CHARACTERS = 90
BASELINE_ROWS = 64
BASELINE_TOKENS = 26


def new_batch(options: argparse.Namespace, count: int) -> Batch:
    asked = tomllib.loads(Path(__file__).with_name("briefs.toml").read_text(encoding="utf-8"))[options.brief]
    spared = " ".join([asked["brief"], *asked["samples"], *asked["theme"]]).lower()
    counts = Counter(re.findall(r"\b[a-z]{5,}\b", open_draft(options.draft)))
    # Past the hundred commonest, without which there would be little left to say.
    bans = [word for word, _ in counts.most_common() if word[:4] not in spared][100:600]
    rules = [
        words(*asked["theme"], share=0.3, name="theme", forms=False),
        words("she", share=0.5, name="she", forms=False),
        {"kind": "tone", "tone": "positive"},
        words(*bans, share=0, name="ban", forms=False),
    ]
    return Batch(asked["brief"], rules, count, samples=asked["samples"], max_chars=MAX_CHARACTERS, seed=options.seed)


def ours(options: argparse.Namespace, count: int) -> dict[str, Any]:
    """Words are counted here, apart from the product's marks."""
    writer, batch = Writer(options.model), new_batch(options, count)
    writer.fill(new_batch(options, 2))
    elapsed = seconds(writer.fill, batch)
    if options.print:
        print(*(line.text for line in batch.lines), sep="\n")
    lines = [tuple(re.findall(r"[^\W_]+", line.text.lower())) for line in batch.lines]
    theme, she, _, bans = (set(getattr(rule.feature, "words", ())) for rule in batch.parsed_rules)
    return {
        "Lines": len(lines),
        "With the theme, with “she”": ", ".join(
            str(sum(bool(each & set(line)) for line in lines)) for each in (theme, she)
        ),
        "With a banned word": sum(bool(bans & set(line)) for line in lines),
        "Too long": sum(len(line.text) > MAX_CHARACTERS for line in batch.lines),
        "Duplicates": len(lines) - len(set(lines)),
        "Lines with the commonest opening": Counter(line[:3] for line in lines).most_common(1)[0][1],
        "Seconds": round(elapsed, 1),
        "Peak GB": round(peak_gigabytes(resource.RUSAGE_SELF), 2),
    }


def baseline(options: argparse.Namespace, count: int) -> list[list[object]]:
    writer, batch = Writer(options.model), new_batch(options, count)
    network, vocabulary, rules = writer.base.network, writer.base.vocabulary, batch.parsed_rules
    model, prompt = stock_model(options.model, network.device, network.dtype), writer.context(list_text(batch, None))
    ends = [token for token, piece in enumerate(vocabulary.pieces) if "\n" in piece or not piece]
    settings = {"temperature": TEMPERATURE, "min_p": MIN_P, "eos_token_id": ends, "pad_token_id": ends[0]}
    writer.prepare("", rules)
    passed: dict[str, tuple[bool, bool]] = {}
    started, made = time.perf_counter(), 0
    while time.perf_counter() - started < options.baseline_seconds:
        rows = generate(model, prompt, BASELINE_ROWS, BASELINE_TOKENS, **settings)
        texts = [vocabulary.decode(row).split("\n")[0].strip() for row in rows if row[-1] in ends]
        texts = [text for text in texts if len(text) <= MAX_CHARACTERS and text not in batch.samples]
        for text, (theme, she, tone, ban) in zip(texts, read_passages(rules, list(map(Passage, texts))), strict=True):
            if tone.holds and not ban.holds:
                passed[text] = (theme.holds, she.holds)
        made += BASELINE_ROWS
    elapsed = time.perf_counter() - started
    # A line is usable only if the mix has a place for it, so the scarcest side of a ratio sets the pace.
    met = [sum(cell[index] for cell in passed.values()) for index in range(2)]
    supplies = [(hits, rule.share) for hits, rule in zip(met, rules, strict=False)]
    usable = min(min(hits / share, (len(passed) - hits) / (1 - share)) for hits, share in supplies)
    return [
        ["Seconds", f"{elapsed:.0f}"],
        ["Lines generated", made],
        ["That keep the tone, bans and limit", f"{len(passed)}, or {len(passed) / elapsed:.2f} a second"],
        ["Of those, with the theme and with “she”", f"{met[0]}, {met[1]}"],
        ["That fit the mix", f"{usable:.0f}, or {usable / elapsed:.3f} a second"],
    ]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--brief", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--counts", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--baseline-seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--print", action="store_true", help="show the lines")
    options = parser.parse_args()
    # A process for each, so that each has its own peak.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        results = [pool.apply(ours, (options, count)) for count in options.counts]
        print_table(["", *map(str, options.counts)], [[name, *(each[name] for each in results)] for name in results[0]])
        if options.baseline_seconds:
            print_table(["`model.generate`, then filtering", ""], pool.apply(baseline, (options, options.counts[0])))
