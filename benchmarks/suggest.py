"""Times six 32-token candidates after a 512-token draft, beside `model.generate` in the same run."""

from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import torch

from gdc_core import Writer
from gdc_core.sampling.prompt import build_prompt
from gdc_core.studio.drafts import open_draft
from harness import arguments, generate, print_table, seconds, spread, stock_model, words

CONTEXT, CANDIDATES, TOKENS = 512, 6, 32
WANTED = ["garden", "lighthouse", "letter", "thunder", "violin", "bread", "mirror", "harbour"]
BASELINE, CACHED = "`model.generate`", "`model.generate`, given the draft's cache"


def passages(writer: Writer, draft: Path, count: int) -> list[str]:
    """Evenly spaced stretches of the draft, each of exactly 512 tokens as the model reads it."""
    text, vocabulary = " ".join(open_draft(draft).split()), writer.base.vocabulary
    starts = [len(text) * index // (count + 1) for index in range(1, count + 1)]
    found = [vocabulary.decode(vocabulary.encode(text[start : start + 8 * CONTEXT])[:CONTEXT]) for start in starts]
    assert all(len(build_prompt(writer.base, each, TOKENS).tokens) >= CONTEXT - 1 for each in found)
    return found


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    writer = Writer(options.model)
    stock = stock_model(options.model, writer.base.network.device, writer.base.network.dtype)
    common = [piece[1:] for piece in writer.base.vocabulary.pieces if piece[:1] == " " and piece[1:].isalpha()]
    ban = words(*[word for word in common if len(word) > 6][:2000], share=0)

    def suggest(text: str, seed: int, *rules: dict[str, Any]) -> None:
        # A seed rules out the pool, so every candidate is written inside the timed call.
        slate = writer.suggest(text, rules, CANDIDATES, seed, length=TOKENS)
        assert len(slate.candidates) == CANDIDATES, slate.shortfall

    times = defaultdict(list)
    for index, text in enumerate(passages(writer, options.draft, options.repeats + 1)):
        context, word = build_prompt(writer.base, text, TOKENS).tokens, WANTED[index % len(WANTED)]
        sampling = {"min_new_tokens": TOKENS, "temperature": 0.9, "min_p": 0.03}
        times[BASELINE].append(seconds(generate, stock, context, CANDIDATES, TOKENS, **sampling))
        with torch.inference_mode():
            cache = stock(torch.tensor([context[:-1]], device=stock.device), logits_to_keep=1).cache
            cache.batch_repeat_interleave(CANDIDATES)
        times[CACHED].append(seconds(generate, stock, context, CANDIDATES, TOKENS, cache=cache, **sampling))
        times["A new draft"].append(seconds(suggest, text, 0))
        times["The next request on it"].append(seconds(suggest, text, 1))
        times["The next, with a 2,000-entry ban"].append(seconds(suggest, text, 1, ban))
        times["The next, with a word at 50%"].append(seconds(suggest, text, 3, words(word, share=0.5)))
        times["The next, with a required word"].append(seconds(suggest, text, 4, words(word)))
        writer.base.decoder.forget()
        times["A new draft, with a required word"].append(seconds(suggest, text, 5, words(word)))

    # The first passage warms up both sides.
    baselines = [median(times[case][1:]) for case in (BASELINE, CACHED)]
    rows = [
        (case, spread(each[1:]), *(f"{baseline / median(each[1:]):.1f}×" for baseline in baselines))
        for case, each in times.items()
    ]
    print_table([options.model, "Seconds: median (range)", "Speed", "Against the cached one"], rows)


if __name__ == "__main__":
    main()
