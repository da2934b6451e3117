"""Trains for one word, then counts it in unguided samples drawn by stock Transformers and PEFT."""

import re
import resource
from tempfile import TemporaryDirectory
from typing import Any

import torch
from peft import PeftModel

from gdc_core import Writer
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.studio.drafts import open_draft
from harness import arguments, generate, print_table, stock_model, words

UNSEEN = "The ferry was late again. Ines counted her coins under the awning while the rain came in off the bay."
GROUP = 20


def own_share(model: Any, writer: Writer, text: str, word: str, samples: int) -> str:
    """The share of first sentences, sampled at temperature 1 with no cut, that have the word or its plural."""
    length = Length()
    prompt, vocabulary = build_prompt(writer.base, text, length.max_tokens), writer.base.vocabulary
    hits = 0
    for _ in range(samples // GROUP):
        for tokens in generate(model, prompt.tokens, GROUP, length.max_tokens):
            end = next((at for at, token in enumerate(tokens) if token in vocabulary.end_tokens), len(tokens))
            sentence = length.ending(prompt, vocabulary.decode(tokens[:end]), length.max_tokens, False)
            hits += bool(sentence and re.search(rf"\b{re.escape(word)}s?\b", sentence.text, re.IGNORECASE))
    return f"{hits / (samples // GROUP * GROUP):.1%}"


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
        torch.manual_seed(options.seed)
        stock = stock_model(options.model, writer.base.network.device, writer.base.network.dtype)
        texts = {"The end of the draft": draft, "A scene not trained on": UNSEEN}
        before = [own_share(stock, writer, text, options.word, options.samples) for text in texts.values()]
        trained = PeftModel.from_pretrained(stock, folder).merge_and_unload()
        after = [own_share(trained, writer, text, options.word, options.samples) for text in texts.values()]
    print_table([f"“{options.word}” after", "Base model", "Adapter"], zip(texts, before, after, strict=True))


if __name__ == "__main__":
    main()
