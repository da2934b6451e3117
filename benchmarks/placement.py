"""How naturally required words sit in a slate, beside forcing them while decoding."""

import time
from itertools import accumulate
from statistics import mean

import numpy as np

from gdc_core import Words, Writer
from gdc_core.rules.rule import Passage
from gdc_core.rules.script import folded_words
from gdc_core.sampling.endings import Length
from gdc_core.sampling.guide import ProseGuide
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.rollout import roll_out
from gdc_core.sampling.row import Row
from harness import print_table, scene_arguments, scenes, words

CANDIDATES = 6
# The forcing baseline adds this to a missing word's logit at each step, and writes it outright at the deadline.
BOOST = 5.0
DEADLINE = 20


class ForcingGuide(ProseGuide):
    def __init__(self, reference: Reference, wanted: list[str]) -> None:
        super().__init__(reference)
        self._spellings = dict(
            zip(wanted, reference.model.vocabulary.encode_after("a", [" " + w for w in wanted]), strict=True)
        )
        self._no_ending = np.where(reference.model.vocabulary.matching(r"^$|[\n.!?]"), 0, 1).astype(np.float32)

    def steer(self, row: Row, probabilities: np.ndarray) -> np.ndarray:
        weights = super().steer(row, probabilities)
        missing = [tokens for word, tokens in self._spellings.items() if f" {word}" not in row.text]
        begun = [each[at] for each in missing for at in range(1, len(each)) if row.tokens[-at:] == each[:at]]
        if begun or (missing and len(row.tokens) >= DEADLINE):
            return (np.arange(len(weights)) == (begun or missing[0])[0]).astype(np.float32)
        weights[[tokens[0] for tokens in missing]] *= np.exp(BOOST)
        return weights * self._no_ending + 1e-30 if missing else weights


def forced(writer: Writer, text: str, wanted: list[str], seed: int) -> list[str]:
    reference = Reference(writer.base, build_prompt(writer.base, text, Length().max_tokens), Length(), 0.9)
    writer.base.decoder.read(reference.prompt.tokens)
    rows = Row.start(None, np.random.default_rng(seed), CANDIDATES)
    for _ in roll_out(ForcingGuide(reference, wanted), rows):
        pass
    return [row.text for row in rows]


def word_log_probabilities(writer: Writer, text: str, continuations: list[str], wanted: list[str]) -> list[float]:
    """Of each word's first use, over all its tokens, under the base model at temperature 1 with no cut."""
    vocabulary, paths = writer.base.vocabulary, []
    for continuation in continuations:
        tokens = vocabulary.encode(continuation)
        ends = np.array(list(accumulate(len(vocabulary.pieces[token]) for token in tokens)))
        for word in wanted:
            for start, end in Words((word,)).read(Passage(continuation)).spans[:1]:
                paths += [tokens[: ends.searchsorted(start, "right")], tokens[: ends.searchsorted(end) + 1]]
    logs = Reference(writer.base, build_prompt(writer.base, text, 64), Length()).log_probabilities(paths)
    return list(logs[1::2] - logs[::2])


def main() -> None:
    parser = scene_arguments(__doc__)
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    writer, rows = Writer(options.model), []
    for label, choices in {"One word": [[0], [1], [2], [3], [4]], "Two words": [[0, 1], [2, 3]]}.items():
        ours, theirs, times, met, different = [], [], [], 0, 0
        cases = [(scene["text"], [scene["words"][at] for at in each]) for scene in scenes(options) for each in choices]
        for seed, (text, wanted) in enumerate(cases, options.seed):
            started = time.perf_counter()
            slate = writer.suggest(text, [words(*wanted, match="all", name="rule")], CANDIDATES, seed)
            times.append(time.perf_counter() - started)
            texts = [candidate.text for candidate in slate.candidates]
            met += sum(candidate.met["rule"] for candidate in slate.candidates)
            different += len({folded_words(each)[:3] for each in texts})
            ours += word_log_probabilities(writer, text, texts, wanted)
            if not options.no_baseline:
                theirs += word_log_probabilities(writer, text, forced(writer, text, wanted, seed), wanted)
            if options.print:
                print(*(f"{'+'.join(wanted)}: {each.strip()}" for each in texts), sep="\n", flush=True)
        total, baseline = CANDIDATES * len(cases), mean(theirs or [np.nan])
        logs = [f"{value:.2f}" for value in (mean(ours), baseline, mean(ours) - baseline)]
        rows.append([label, f"{met} of {total}", *logs, f"{different / total:.1%}", f"{np.median(times):.1f}"])
    print_table(["", "Met", "Log-probability", "Forced", "Gain", "Different openings", "Seconds a slate"], rows)


if __name__ == "__main__":
    main()
