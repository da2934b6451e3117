"""Trains for one word, then counts it in fresh, unguided samples of the saved adapter."""

import re
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gdc_core import Writer
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import free_samples
from gdc_core.studio.drafts import open_draft
from gdc_models.adapters import AdaptedModel
from gdc_models.language_model import LanguageModel
from harness import arguments, print_table, words

UNSEEN = "The ferry was late again. Ines counted her coins under the awning while the rain came in off the bay."
GROUP = 25


def own_share(model: LanguageModel, text: str, word: str, samples: int) -> str:
    """The share of sentences, sampled at temperature 1 with no cut, that have the word or its plural."""
    reference = Reference(model, build_prompt(model, text, Length().max_tokens), Length())
    rng = np.random.default_rng(1)
    rows = [row for _ in range(samples // GROUP) for row in free_samples(reference, GROUP, rng)]
    return f"{np.mean([bool(re.search(rf'(?i)(?<![a-z]){re.escape(word)}s?(?![a-z])', row.text)) for row in rows]):.1%}"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--word", default="garden")
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    draft, writer = open_draft(options.draft), Writer(options.model)
    with TemporaryDirectory() as folder:
        run = writer.train(
            draft, [words(options.word, share=options.share)], folder, options.seconds, seed=options.seed
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux reports kilobytes.
        print(
            f"{run.samples} samples in {run.seconds:.0f} s; drift {run.measurements[-1].drift:.1f} nats; {peak:.1f} GB"
        )
        models = (writer.base, AdaptedModel.open(writer.base, Path(folder)))
    rows = [
        [name, *(own_share(model, text, options.word, options.samples) for model in models)]
        for name, text in {"The end of the draft": draft, "A scene not trained on": UNSEEN}.items()
    ]
    print_table([f"“{options.word}” after", "Base model", "Adapter"], rows)


if __name__ == "__main__":
    main()
