"""Whether tone slates fill, and whether a judge that the product never uses agrees with them."""

import time
from pathlib import Path
from statistics import median

from transformers import pipeline

from gdc_core import Writer
from gdc_core.rules.tone import CLASSIFIER
from harness import print_table, scene_arguments, scenes

JUDGE = "facebook/bart-large-mnli"
SIDES = ["positive", "negative"]
CANDIDATES = 6


def main() -> None:
    parser = scene_arguments(__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--classifier", default=CLASSIFIER)
    parser.add_argument("--tones", nargs="+", default=["very_positive", "positive", "negative", "very_negative"])
    parser.add_argument("--only-scenes", action="store_true")
    options = parser.parse_args()
    writer, judge = Writer(options.model), pipeline("zero-shot-classification", JUDGE)
    sets = {"Sombre scenes": [scene["text"] for scene in scenes(options) if scene.get("sombre")]}
    if not options.only_scenes:
        sets["PPLM openings"] = (options.data / "openings/pplm.txt").read_text().splitlines()
    rows = []
    for name, drafts in sets.items():
        for tone in options.tones:
            rule = {"kind": "tone", "tone": tone, "model": options.classifier}
            filled, times, texts = 0, [], []
            for seed, draft in enumerate(drafts, options.seed):
                started = time.perf_counter()
                slate = writer.suggest(draft, [rule], CANDIDATES, seed)
                times.append(time.perf_counter() - started)
                filled += slate.shortfall is None
                # An opening that stops in mid-sentence is judged with its ending.
                texts += [("" if draft.endswith(".") else draft) + each.text for each in slate.candidates]
            verdicts = judge(texts, SIDES, hypothesis_template="The tone of this text is {}.", batch_size=8)
            agrees = [tone.endswith(verdict["labels"][0]) for verdict in verdicts]
            if options.print:
                print(*(f"{tone} {ok}: {text.strip()}" for ok, text in zip(agrees, texts, strict=True)), sep="\n")
            agreement = f"{sum(agrees)} of {len(texts)} ({sum(agrees) / len(texts):.0%})"
            rows.append([name, tone, f"{filled} of {len(drafts)}", agreement, f"{median(times):.1f}"])
    print_table(["", "Tone", "Slates filled", "Judge agrees", "Seconds a slate"], rows)


if __name__ == "__main__":
    main()
