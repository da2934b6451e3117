"""Trains on a draft as a writer would, then samples the adapter, unguided, after scenes that it never saw."""

import resource
from pathlib import Path
from tempfile import TemporaryDirectory

from gdc_core import Writer
from gdc_core.rules.tone import CLASSIFIER
from gdc_core.studio.drafts import open_draft
from gdc_models.adapters import AdaptedModel
from harness import arguments, peak_gigabytes, print_table, scenes, words
from judging import own_shares

RULES = {
    "tone": [{"kind": "tone", "tone": "positive"}],
    "word": [words("garden")],
    "mixed": [
        {"kind": "topic", "topic": "sea"},
        {"kind": "form", "form": "dialogue", "share": 0.5},
        {"kind": "classifier", "model": CLASSIFIER, "label": "positive"},
        words("was", share=0, forms=False),
    ],
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rules", choices=RULES, default="tone")
    parser.add_argument("--effort", default="thorough")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--samples", type=int, default=250, help="how many to judge each model by")
    parser.add_argument("--scenes", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the run in this folder")
    options = parser.parse_args()
    draft, writer, rules = open_draft(options.draft), Writer(options.model), RULES[options.rules]
    with TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        run = writer.train(draft, rules, folder, options.seconds, seed=options.seed, effort=options.effort)
        peak = peak_gigabytes(resource.RUSAGE_SELF)
        models = (writer.base, AdaptedModel.open(writer.base, folder))
    first, last = run.measurements[0], run.measurements[-1]
    print(f"{run.samples} samples in {run.seconds:.0f} s, with a peak of {peak:.1f} GB")
    print(f"On the draft: {last.shares}; drift {last.drift:.1f}; variety {last.variety:.0%}, from {first.variety:.0%}")
    texts = [scene["text"] for scene in scenes(options)]
    shares = [own_shares(model, texts, rules, "sentence", options.samples) for model in models]
    print_table(
        ["Rule", "Target", "Base model", "Adapter"],
        (
            [rule["name"], *(f"{share:.0%}" for share in (rule["share"], *found))]
            for rule, *found in zip(run.rules, *shares, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
